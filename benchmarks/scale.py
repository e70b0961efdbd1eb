"""The largest inputs: a knowledge base of OwnThink's size, and a million sentences."""

import itertools
import random

from benchmarks.harness import CSDG, Bench, header, row
from csdg_allennlp.formats.reading import read_sentences

_CHARACTERS = [chr(code) for code in range(0x4E00, 0x4E00 + 4000)]
_LABELS = ("人物", "处所", "机构", "食品", "字词", "文学作品")


def knowledge_base(bench: Bench) -> None:
    source, index, generator = bench.work / "triples.csv", bench.work / "big", random.Random(0)
    header("Entities, with 3 rows each", "csdg kb build", "Index, MB", "Opening it, ms")
    for entities in 1_100_000, 11_000_000:
        with source.open("w", encoding="utf-8") as file:
            file.write("实体,属性,值\n")
            for _ in range(entities):
                name = "".join(generator.choices(_CHARACTERS, k=generator.randint(2, 10)))
                label = generator.choice(_LABELS)
                file.write(
                    f"{name},描述,{name}是一个词条。\n{name},中文名,{name}\n{name},标签,{label}\n"
                )
        cost = bench.run(*CSDG, "kb", "build", source, "-o", index)
        opening = 1000 * bench.probe("open_index", index).seconds
        row(f"{entities:,}", cost, f"{index.stat().st_size / 1e6:.0f}", f"{opening:.1f}")
    source.unlink()


def million_sentences(bench: Bench) -> None:
    source = bench.data / "semeval16" / "text.test.conll"
    header("Textbook sentences", "csdg parse")
    for count in 100_000, 1_000_000:
        text = bench.write(
            "many.txt", itertools.islice(itertools.cycle(read_sentences(source)), count)
        )
        row(f"{count:,}", bench.run(*CSDG, "parse", text, "--input", "lines", "-o", "/dev/null"))

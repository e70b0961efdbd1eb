"""Prints short sentences for the teacher to label: `vary_text.py CORPUS COUNT`.

Each puts a subject, a verb and an object of the corpus into a pattern that raw text has too few of:
denied, planned, forbidden, joined to another verb, or passive.
"""

import random
import sys
from collections.abc import Iterator

import csdg_allennlp

LONGEST_PHRASE = 12
BEFORE_THE_VERB = (
    "不 没 没有 未 并未 从未 尚未 从不 不再 不曾 未能 无法 难以 差点 不会 不能 不得 不应 不必 无需"
    " 不太想 将 将不再 可能 可能不会 或将 拟 有望 应当 必须 可以 有权 无权 不得不 已经 正在 再次"
    " 仍在 决定 决定不 计划 没有计划 打算 没打算 不准备 不想 不愿 不肯 不敢 无意 不考虑 同意 不同意"
    " 答应 试图 承诺 承诺不 拒绝 再次拒绝 没有拒绝 放弃 决定放弃 已放弃 停止 没有停止 暂停 避免"
    " 否认 承认 开始 继续 不再继续 被禁止 获准 被迫 忘了 宣布 宣布不再 并不打算 很少 一直没 是否"
    " 不仅"
).split()
# S, V and O are one event's. W and P are another's verb and object, and M stands before a verb.
PATTERNS = (
    *["{S}{M}{V}{O}。"] * 8,
    "{S}{V}了{O}。",
    "{S}{M}{V}{O}，{N}{W}{P}。",
    "{S}{M}{V}{O}，但{N}{W}{P}。",
    "{S}{M}{V}或者{W}{O}。",
    "{S}{M}{V}、{W}或{X}{O}。",
    "如果{S}{V}{O}，就{N}{W}{P}。",
    "{O}{B}{S}{V}了。",
    "{O}{B}人{V}了。",
    "{O}由{S}{V}，{U}{W}{P}。",
)


def events(corpus: str) -> Iterator[tuple[str, str, str]]:
    for sentence in csdg_allennlp.read(corpus):
        for frame in sentence.frames:
            subjects, objects = frame.having(["Agt"]), frame.having(["Pat", "Cont", "Prod"])
            if subjects and objects and not objects[0].head.event:
                parts = subjects[0].text, frame.predicate.form, objects[0].text
                if max(map(len, parts)) <= LONGEST_PHRASE:
                    yield parts


def varied(known: list[tuple[str, str, str]], pick: random.Random) -> str:
    (subject, verb, thing), (_, second, other), (_, third, _) = pick.choices(known, k=3)
    modal, next_modal = pick.choices(BEFORE_THE_VERB, k=2)
    passive, use = pick.choice("被让叫给"), pick.choice(["用于", "可以", "主要用来", "旨在"])
    words = {"S": subject, "V": verb, "O": thing, "W": second, "P": other, "X": third}
    return pick.choice(PATTERNS).format(**words, M=modal, N=next_modal, B=passive, U=use)


if __name__ == "__main__":
    path, count = sys.argv[1:]
    found, generator = list(events(path)), random.Random(0)
    print(*dict.fromkeys(varied(found, generator) for _ in range(int(count))), sep="\n")

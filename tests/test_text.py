import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from opencc import OpenCC

from csdg_allennlp.doc.script import simplified
from csdg_allennlp.text import segmentation
from csdg_allennlp.text.batching import length_batches, pad_with_mask
from csdg_allennlp.text.pieces import through_windows
from csdg_allennlp.text.segmentation import unit_spans
from csdg_allennlp.text.sentences import MAX_CHARACTERS, sentence_spans


@pytest.mark.parametrize(
    "marked",
    [
        "猫睡了。|狗呢？！|不知道",
        "他说：“你好！吃了吗？”|我点点头。",
        "“快走！”他喊道。|大家都跑了。",
        "他喊着“加油！”跑了过去。|我没动。",
        "她问：“你听见‘救命！’了吗？”|没有。",
        "他说：“走吧。|天黑了。|路很远。",
        '他说："好。行。"|我走了。',
        "我读了《谁动了我的奶酪？》这本书。|很好。",
        "价格是3.5元。|见http://a.cn/b?c=1吧。",
        "（见上文。）|下一句。",
        "他说：“走吧。|她说：“好。”|天黑了。|路很远。",
        "“好。”|“不好。”",
        "走吧。”|他走了。",
        "“我们会赢。”李教练指出。|大家笑了。",
        "“订单排到了明年。”这家工厂的负责人告诉记者。|他很忙。",
        "她称“不知情。”|警方仍在调查。",
        "他说“再见。”的时候哭了。",
        "“不会涨价。”该公司再次承诺。|顾客放心了。",
        "“慢点走。”奶奶叮嘱我们。",
        "“真好。”|小林很开心。",
        "气象台发布“今夜有暴雨。”|学校已停课。",
        "他把“知足常乐。”这句话写了下来。",
        "见http://a.cn/新闻?id=1吧。",
    ],
)
@pytest.mark.parametrize("script", ["t2s", "s2tw"])
def test_sentences_respect_quotes(marked, script):
    marked = OpenCC(script).convert(marked)
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in sentence_spans(text)] == marked.split("|")


def test_endless_text_is_cut_at_the_best_break():
    text = "今天天气很好，" * 200
    assert all(text[end - 1] == "，" for _, end in sentence_spans(text))
    text = "猫abcdefg" * 200
    assert all("猫" in text[end - 1 : end + 1] for _, end in list(sentence_spans(text))[:-1])


TRICKY = '猫a1 。！?“”‘’（）"，…\n\u200b\u3000\u0301\u0600\x1c\x85😀'


@given(st.text(TRICKY) | st.text(), st.sampled_from([1, 40]))
def test_splitting_loses_only_white_space(text, repeats):
    text *= repeats
    parts = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part) <= MAX_CHARACTERS for part in parts)
    assert "".join(text[start:end] for start, end in unit_spans(text)) == "".join(text.split())


@given(st.text("猫aZ1９ ，—“%_~"))
def test_the_fast_units_are_the_general_ones(text):
    assert unit_spans(text) == [match.span() for match in segmentation._UNIT.finditer(text)]


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(2, 12))
def test_windows_return_each_piece_with_context(lengths, limit):
    ids, mask = pad_with_mask([[100 * row + n for n in range(k)] for row, k in enumerate(lengths)])

    def encode(own_ids, own_mask):
        assert own_ids.shape[1] <= limit
        return {"ids": own_ids, "seen": own_mask, "before": own_mask.cumsum(1) - 1}

    found = through_windows(encode, ids, mask, limit)
    assert (found["ids"] == ids)[mask].all() and found["seen"][mask].all()
    assert (found["before"] >= np.minimum(ids % 100, limit // 4))[mask].all()


@given(st.lists(st.integers(1, 30)), st.booleans())
def test_batches_hold_everything_once_within_the_budget(lengths, padding):
    batches = length_batches(lengths, 25, 4, padding)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        own = [lengths[index] for index in batch]
        assert len(own) == 1 or (len(own) <= 4 and len(own) * max(own) <= 25)
        assert padding or len(set(own)) == 1


def test_both_scripts_have_one_simplified_form():
    text = "他看着著名的台湾卫星，什么也没说，后来头发干了。a😀"
    for region in "s2t", "s2tw", "s2hk":
        assert simplified(OpenCC(region).convert(text)) == text.replace("著", "着")

"""The closed classes of words that deny an event, or say that it is not yet a fact."""

import re
from typing import NamedTuple

from csdg_allennlp.doc.events import FACT, PERMITTED, POSSIBLE, REQUIRED


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that deny their verb, whatever label the graph gives them.
NEGATIVE = _words(
    "不能 不会 不可 不得 不应 不该 不必 不用 不许 不准 不要 不宜 不再 不曾 不予 不肯 不愿 不敢 不够"
    " 不太 无法 无需 无须 无权 无力 无意 没法 没能 未能 未曾 未予 从未 从不 从没 尚未 并未 并不"
    " 并非 绝非 绝不 决不 毫不 永不 难以 切勿 请勿 严禁 差点 差点儿 懒得"
)
# The graph may mark these as negators, but they deny nothing.
NOT_NEGATIVE = _words("不得不 不能不 不仅 不但 不只 不光 不管 不论 无论 不过 不禁 不断 除 除了")
# 买不起 and 看不懂, but not 差不多 or 忍不住.
CANNOT = re.compile("(?![差对了忍禁舍巴恨说怪离])[^不]{1,2}不[起了到懂动上下来完住清开出见着掉]")

# Where a verb has words of several modalities, the first of these counts.
MODAL_WORDS = {
    REQUIRED: _words(
        "应 应当 应该 该 必须 须 需 需要 务必 要 得 请 别 勿 莫 不得 不应 不该 不许 不准 不要 不宜"
        " 不可 切勿 请勿 严禁"
    ),
    POSSIBLE: _words(
        "将 将会 将要 即将 会 不会 可能 或 也许 或许 恐怕 似乎 疑似 拟 有望 愿 愿意 不愿 无意 是否"
        " 能否 吗 难道 如果 若 如 假如 倘若 要是 一旦 只要 只有 即使 除非 的话 以 以便 为 为了"
    ),
    PERMITTED: _words("可以 可 能 能够 有权 不必 不用 无需 无须"),
}
ABILITY = _words("能 能够")


class Complement(NamedTuple):
    """What a verb says of the event in its complement. With `FACT`, that takes the verb's own."""

    modality: str
    is_denied: bool = False
    # The modality where the verb is itself negated, if that is another: 不允许 forbids.
    under_negation: str | None = None


def _verbs(text: str, complement: Complement) -> dict[str, Complement]:
    return dict.fromkeys(text.split(), complement)


COMPLEMENTS = {
    **_verbs(
        "计划 打算 准备 拟 决定 决心 试图 企图 尝试 力求 力争 争取 寻求 致力于 旨在 想 想要 欲 希望"
        " 期望 期待 盼望 愿 愿意 肯 敢 同意 答应 承诺 保证 确保 考虑 申请 请求 有意 有望 预计 预期"
        " 预测 估计 涉嫌 怀疑 担心",
        Complement(POSSIBLE),
    ),
    **_verbs(
        "拒绝 放弃 避免 防止 阻止 取消 拒 婉拒 不愿 不想 不肯 不敢 无意 懒得",
        Complement(POSSIBLE, is_denied=True),
    ),
    **_verbs("责令 督促 敦促 呼吁 建议 提醒 命令 判令", Complement(REQUIRED)),
    **_verbs("要求 需要 需", Complement(REQUIRED, under_negation=PERMITTED)),
    **_verbs("禁止 严禁 不准 不许", Complement(REQUIRED, is_denied=True, under_negation=PERMITTED)),
    **_verbs("允许 准许 批准 授权 许 准", Complement(PERMITTED, under_negation=REQUIRED)),
    **_verbs("让", Complement(FACT, under_negation=REQUIRED)),
    **_verbs("否认 停止 暂停 终止 忘 忘记 无法 未能 难以", Complement(FACT, is_denied=True)),
}

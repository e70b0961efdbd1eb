"""The tables of events and roles for people rather than programs, in English or Chinese."""

from collections.abc import Sequence
from typing import Any

from csdg_allennlp.display.tags import chinese_name
from csdg_allennlp.doc.events import FACT, PERMITTED, POSSIBLE, REQUIRED
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.frames.event_rows import SEPARATOR
from csdg_allennlp.frames.tables import TABLES

# The columns that are shown, with their Chinese titles.
_TITLES = {
    "event": "事件编号",
    "subject": "主体",
    "predicate": "谓词",
    "object": "客体",
    "negated": "是否否定",
    "modality": "情态",
    "time": "时间",
    "place": "地点",
    "amount": "金额或比例",
    "condition": "条件",
    "cause": "原因",
    "purpose": "目的",
    "label": "角色",
    "text": "内容",
    "entity_type": "实体类型",
    "inferred": "是否推断",
    "confidence": "置信度",
    "subject_name": "主体名称",
    "subject_type": "主体类型",
    "object_name": "客体名称",
    "object_type": "客体类型",
    "time_value": "标准时间",
    "amount_value": "数值",
    "currency": "币种",
    "sentence": "句子",
}
_MODALITIES = {FACT: "事实", POSSIBLE: "未然", REQUIRED: "必须", PERMITTED: "允许"}
_TYPE_COLUMNS = ("entity_type", "subject_type", "object_type")


def readable_table(sentences: Sequence[Sentence], name: str, in_chinese: bool) -> list[list[Any]]:
    """The header and the rows of `events` or `roles`, without files, lines and offsets."""
    columns = [one for one in _TITLES if one in TABLES[name].columns or one == "sentence"]
    table: list[list[Any]] = [[_TITLES[one] if in_chinese else one for one in columns]]
    for number, sentence in enumerate(sentences, 1):
        for row in TABLES[name].rows(sentence, number):
            cells = dict(zip(TABLES[name].columns, row, strict=True), sentence=sentence.text)
            table.append(
                [_chinese(one, cells[one]) if in_chinese else cells[one] for one in columns]
            )
    return table


def _chinese(column: str, cell: Any) -> Any:
    if isinstance(cell, bool):
        return "是" if cell else "否"
    if cell and column in _TYPE_COLUMNS:
        return SEPARATOR.join(chinese_name("entity", kind) for kind in cell.split(SEPARATOR))
    if column == "label":
        return chinese_name("label", cell)
    return _MODALITIES[cell] if column == "modality" else cell

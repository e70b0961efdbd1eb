"""What the Penn Chinese Treebank's POS tags and the entity types mean, in English and Chinese."""

import re
from collections.abc import Callable

from csdg_allennlp.display.relations import explain

POS_TAGS = {
    "NN": ("Common noun", "普通名词"),
    "NR": ("Proper noun", "专有名词"),
    "NT": ("Time noun, such as 今天", "时间名词，如“今天”"),
    "NT-SHORT": ("Shortened time noun", "缩略的时间名词"),
    "PN": ("Pronoun", "代词"),
    "VV": ("Verb", "动词"),
    "VA": ("Adjective as a predicate", "作谓语的形容词"),
    "VC": ("Copula: 是, 为", "系动词：是、为"),
    "VE": ("Verb of having or existing: 有, 没有", "表示领有或存在的动词：有、没有"),
    "VN": ("Verb used as a noun", "名动词"),
    "AN": ("Adjective used as a noun", "名形词"),
    "JJ": ("Adjective before a noun", "修饰名词的形容词或区别词"),
    "AD": ("Adverb", "副词"),
    "DT": ("Determiner, such as 这", "限定词，如“这”"),
    "CD": ("Number", "基数词"),
    "OD": ("Ordinal number", "序数词"),
    "M": ("Measure word", "量词"),
    "LC": ("Localiser, such as 里", "方位词，如“里”"),
    "P": ("Preposition", "介词"),
    "BA": ("把 or 将 before an object", "处置式中的“把”“将”"),
    "LB": ("被 with an agent", "带施事的“被”"),
    "SB": ("被 without an agent", "不带施事的“被”"),
    "CC": ("Coordinating conjunction", "并列连词"),
    "CS": ("Subordinating conjunction", "从属连词"),
    "DEC": ("的 after a clause", "从句后的“的”"),
    "DEG": ("的 after a noun or a modifier", "名词或修饰语后的“的”"),
    "DER": ("得 before a result", "补语前的“得”"),
    "DEV": ("地 before a verb", "动词前的“地”"),
    "AS": ("Aspect particle: 了, 着, 过", "动态助词：了、着、过"),
    "SP": ("Sentence-final particle, such as 吗", "句末语气词，如“吗”"),
    "ETC": ("等, 等等", "表示列举的“等”“等等”"),
    "MSP": ("Other particle, such as 所", "其他助词，如“所”"),
    "IJ": ("Interjection", "叹词"),
    "ON": ("Sound word", "拟声词"),
    "FW": ("Foreign word", "外文词"),
    "PU": ("Punctuation", "标点"),
}
ENTITY_TYPES = {
    "human": ("A person", "人"),
    "animal": ("An animal", "动物"),
    "plant": ("A plant", "植物"),
    "place": ("A place", "处所"),
    "organization": ("An organisation", "机构"),
    "tool": ("A tool or a device", "工具"),
    "vehicle": ("A vehicle", "交通工具"),
    "food": ("Food or drink", "食品"),
    "clothing": ("Clothing", "衣物"),
    "material": ("A material", "材料"),
    "building": ("A building", "建筑"),
    "medicine": ("A medicine", "药品"),
    "body_part": ("A part of the body", "身体部位"),
    "disease": ("A disease", "疾病"),
    "literary_work": ("A book, a film or another work", "作品"),
    "theoretical_idea": ("An idea, a theory or an institution", "思想、理论或制度"),
    "psychology": ("A feeling or a state of mind", "情感或心理"),
    "attribute": ("A property of things", "属性"),
    "product": ("A named product, model, app or service", "产品、型号、应用或服务的名称"),
    "time": ("A date, a time or a length of time", "日期、时刻或时长"),
    "money": ("A sum of money", "金额"),
    "percent": ("A percentage", "百分比"),
    "name": ("A name from your list", "名单中的名称"),
}
_SHORT_NAMES = {"human": "人物", "place": "地点", "product": "产品", "time": "时间", "name": "名称"}
_KINDS: dict[str, tuple[Callable[[str], tuple[str, str] | None], tuple[str, str]]] = {
    "pos": (POS_TAGS.get, ("A POS tag of this model's own tag set", "该模型自有的词性标记")),
    "entity": (ENTITY_TYPES.get, ("An entity type of your own", "自定义的实体类型")),
    "label": (explain, ("A label of this model's own", "该模型自有的关系标签")),
}


def meaning(kind: str, term: str) -> tuple[str, str]:
    """What a `pos` tag, an `entity` type or a `label` means, in English and Chinese."""
    look_up, otherwise = _KINDS[kind]
    return look_up(term) or otherwise


def chinese_name(kind: str, term: str) -> str:
    """A short Chinese name for an `entity` type or a `label`. One of the user's own stays."""
    if kind == "entity" and term in _SHORT_NAMES:
        return _SHORT_NAMES[term]
    known = _KINDS[kind][0](term)
    return re.split("[：，]", known[1])[0] if known else term

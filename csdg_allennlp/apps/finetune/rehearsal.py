"""Invented sentences full of names, on which a model rehearses finding them.

A corpus such as a medical one has hardly any, and would teach the model that there are none.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.steps import Steps
from csdg_allennlp.pipeline.teachers import teachers

INVENTED_TYPES = frozenset(("human", "place", "organization", "literary_work", "product"))
# P is a person, L a place, O an organisation, W a work and G a product.
_CLAUSES = (
    "P说 P在L出生 O发言人P表示 O与O签署了协议 记者从O获悉 P和P是多年的朋友 L位于L东南部"
    " P毕业于O 他们从L飞往L O宣布裁员 P主演的W即将上映 昨天在L见到了P 总统P访问L 据O统计"
    " O以两球战胜O P写过W L的房价又涨了 P接替P出任O主席 我最喜欢W里的P 谢谢P的礼物 O在L设有分部"
    " L和L的关系趋于缓和 P率军攻占L 来自L的P获得冠军 O股价下跌 周末想去L玩 O教授P认为 P之子P继位"
    " 会议由O主办 客户P向O投诉 这条河流经L W由O发行 P好帅啊 L遭遇暴雨 O收购了O P葬于L"
    " O发布了G 我买了G G比G便宜 G今天开售"
).split()
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许邓韩冯曹彭曾萧田董潘袁蔡蒋"
_GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华文玉建国小晓志德光宇欣雪龙海春"
_FOREIGN = "阿巴贝布达德尔菲格哈吉杰卡克拉莱里利伦罗洛马曼米姆纳尼诺奇萨森斯塔特托维沃西亚伊"
_LOCAL = "安宝昌城东丰凤福海河恒华嘉江金京康兰临隆南宁平清泉瑞山盛泰通武祥新信兴阳永云中"
_PLACES = (
    "中国 美国 日本 英国 法国 德国 俄罗斯 印度 巴西 埃及 韩国 欧洲 非洲 北京 上海 广州 深圳 香港"
    " 台湾 成都 西安 南京 四川 云南 山东 新疆 纽约 伦敦 巴黎 东京 长江 黄山 太平洋"
).split()
_BODIES = "联合国 国务院 教育部 新华社 欧盟 央行 证监会 清华 微软 谷歌 索尼 工行 皇马 湖人".split()
_AREAS = ["市", "县", "省", "镇", "路", "岛", "州", "", ""]
_FIRMS = "公司 集团 银行 大学 科技 证券 日报 队 研究所 协会 法院 公安局".split()
_BRANDS = "华为 小米 三星 荣耀 丰田 比亚迪 联想 iPhone Galaxy".split()
_MODELS = "X5 P60 S23 15 Pro Max 2代 Mate50".split()
_KINDS = ("entities", "name_types")  # of soft targets
_WORKS = "传奇 之恋 往事 风云 日记 世界 演义".split()


def _name(kind: str, generator: random.Random) -> str:
    def spelled(characters: str, least: int, most: int) -> str:
        return "".join(generator.sample(characters, generator.randint(least, most)))

    pick, foreign = generator.choice, spelled(_FOREIGN, 2, 4)
    stem = pick([spelled(_LOCAL, 2, 2), foreign])
    if kind == "P":
        native = pick(_SURNAMES) + spelled(_GIVEN, 1, 2)
        return pick([native, native, foreign, f"{spelled(_FOREIGN, 2, 3)}·{foreign}"])
    if kind == "L":
        return pick([pick(_PLACES), stem + pick(_AREAS)])
    if kind == "O":
        return pick([pick(_BODIES), stem + pick(_FIRMS), pick(_PLACES) + pick(_FIRMS)])
    if kind == "G":
        return pick([pick(_BRANDS), stem]) + pick(_MODELS)
    return f"《{stem}{pick(_WORKS)}》"


def _texts(characters: int, seed: int) -> Iterator[str]:
    generator = random.Random(seed)
    while characters > 0:
        frame = "，".join(generator.sample(_CLAUSES, generator.randint(1, 3))) + "。"
        text = re.sub("[PLOWG]", lambda slot: _name(slot[0], generator), frame)
        characters -= len(text)
        yield text


def rehearsal(engine: GraphEngine, characters: int, seed: int = 0) -> list[Sentence]:
    """Invented sentences with the model's own probabilities of names, and no other layer."""
    model = engine.steps.model
    without_arcs = replace(model, spec=replace(model.spec, labels=[], finds_events=False))
    taught = teachers([replace(engine, steps=Steps([without_arcs]))]).parse_records(
        map(Sentence, _texts(characters, seed))
    )
    return [
        Sentence(one.text, names=one.names, soft={kind: one.soft[kind] for kind in _KINDS})
        for one in taught
        if isinstance(one, Sentence) and one.soft
    ]

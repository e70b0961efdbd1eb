"""The rules for subjects and objects that predicates share, in a sentence without an event layer.

The verbs below are of the kinds whose complements lack a subject in the task's training graphs.
"""

from collections.abc import Callable, Mapping

from csdg_allennlp.doc.events import OBJECTS, SUBJECTS
from csdg_allennlp.doc.pos_tags import universal_tag
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Word
from csdg_allennlp.frames.frame import Frame, Role, joint
from csdg_allennlp.frames.phrases import CONJUNCTS, Phrases

# The subject does what the complement says: 工厂打算招人.
_CONTROL = frozenset(
    "计划 计画 打算 准备 预备 拟 决定 决心 决意 试图 企图 尝试 试 设法 力求 力争 争取"
    " 努力 致力 致力于 想 想要 要 希望 期望 渴望 盼望 愿 愿意 同意 答应 承诺 保证"
    " 拒绝 考虑 选择 申请 开始 继续 持续 坚持 停止 暂停 放弃 着手 喜欢 爱 讨厌 习惯"
    " 学会 学习 忘 忘记 记得 敢于 善于 擅长 负责 参与 涉嫌 有望 寻求 加快 加速 需要".split()
)
# So it does here, where the complement follows at once: 公司宣布收购.
_DECLARING = frozenset(("宣布", "表示", "称"))
# The object does: 老师请我们去.
_PIVOT = frozenset(
    "让 使 使得 令 叫 请 派 派遣 要求 请求 命令 吩咐 责令 督促 敦促 催"
    " 劝 邀请 欢迎 鼓励 号召 呼吁 建议 提醒 允许 禁止 迫使 促使 逼 强迫 导致 引导"
    " 带领 组织 安排 委托 帮 帮助 协助 助力 支持 吸引 推动 促进 任命".split()
)
_HAVING, _STATES = "拥有 具有 具备 获得".split(), "成为 达 达到 处于 存在 属于".split()
_WEATHER = ("下雨", "下雪", "刮风", "打雷", "天黑", "天亮")
_PASSIVE = ("被", "遭")
_SUBORDINATE = ("eCau", "eCond", "eSupp", "eConc", "ePrec", "eMetd", "eAban")
# These often start a clause about something else, with its subject left out.
_NOT_SHARING = ("eEqu", "eInf", "eSum", "eRect")
# Each step of inference takes this much off a role's confidence, and a chain ends below the least.
_STEP, _LEAST = 0.8, 0.2


def share_roles(
    frame: Frame, frames: Mapping[int, Frame], phrases: Phrases, count: Callable[[int], None]
) -> None:
    """Infer a frame's subject, and pass its roles to its dependents among `frames`, by id.

    `count` is told how many roles are about to be passed on, and may refuse them.
    """
    _recover_subject(frame)
    for label, other, _ in frame.relations:
        if label in _SUBORDINATE and other.predicate.id < frame.predicate.id:
            _share_subject(other.having(SUBJECTS), frame, None, phrases)
    for word, arc in phrases.below[frame.predicate.id]:
        if (dependent := frames.get(word.id)) and arc.label[0] in "ed":
            givers = _subjects_for(frame, word, arc.label, phrases)
            count(len(givers))
            _share_subject(givers, dependent, arc.probability, phrases, arc.label[0] == "d")
            if arc.label in CONJUNCTS:
                count(len(frame.having(OBJECTS)) + len(dependent.having(OBJECTS)))
                _share_object(frame, dependent, arc.probability, phrases)


def _recover_subject(frame: Frame) -> None:
    """A parser that takes a verb for a noun makes its subject a modifier: 公司计划…, 专家建议…."""
    verb = frame.predicate
    if frame.having(SUBJECTS) or not any(one.start > verb.start for one in frame.having(OBJECTS)):
        return
    for index, role in enumerate(frame.roles):
        is_noun = universal_tag(role.head.pos or "") in ("NOUN", "PROPN", "PRON")
        if role.label in ("Desc", "Nmod") and is_noun and role.head.id == verb.id - 1:
            frame.roles[index] = role._replace(label="Agt", inferred=True)


def _subjects_for(frame: Frame, word: Word, label: str, phrases: Phrases) -> list[Role]:
    """The roles of `frame` that stand for the subject of its dependent `word`."""
    verb = frame.predicate
    if simplified(verb.form) in _PIVOT or simplified(verb.form) in ("有", "没有"):
        objects = [one for one in frame.having(OBJECTS) if verb.id < one.head.id < word.id]
        is_next = objects and not phrases.has_pause(objects[-1].head, word)
        if is_next and label not in CONJUNCTS:
            return objects
    if label[0] == "d":
        is_controlled = simplified(verb.form) in _CONTROL or (
            simplified(verb.form) in _DECLARING and not phrases.has_pause(verb, word)
        )
        return (
            frame.having(SUBJECTS)
            if is_controlled and label == "dCont" and word.id > verb.id
            else []
        )
    if label in _NOT_SHARING or phrases.has_pause(verb, word, "；;：:。"):
        return []
    if label == "eResu" and simplified(verb.form) in _PIVOT:
        return []
    if _is_passive(frame, phrases):
        return [one for one in frame.having(OBJECTS) if one.head.id < verb.id]
    return frame.having(SUBJECTS)


def _is_passive(frame: Frame, phrases: Phrases) -> bool:
    heads = [frame.predicate, *(role.head for role in frame.roles)]
    return any(word.form in _PASSIVE for head in heads for word, _ in phrases.below[head.id])


def _share_subject(
    givers: list[Role],
    frame: Frame,
    confidence: float | None,
    phrases: Phrases,
    is_controlled: bool = False,
) -> None:
    if not givers or simplified(frame.predicate.form) in _WEATHER:
        return
    verb, is_passive = frame.predicate, _is_passive(frame, phrases)
    if frame.having(OBJECTS if is_passive else SUBJECTS):
        return
    for role in givers:
        if is_passive:
            label = "Pat"
        elif verb.pos == "VE" or simplified(verb.form) in _HAVING:
            label = "Poss"
        elif verb.pos in ("VA", "VC", "a", "ADJ") or simplified(verb.form) in _STATES:
            label = "Exp"
        else:
            acts = is_controlled or frame.having(OBJECTS) or role.label != "Exp"
            label = "Agt" if acts else "Exp"
        _infer(frame, role, label, confidence)


def _share_object(first: Frame, second: Frame, confidence: float | None, phrases: Phrases) -> None:
    """研发和生产芯片: verbs with only a conjunction between them, and the object after both."""
    verbs = first.predicate, second.predicate
    if abs(verbs[0].id - verbs[1].id) > 2 or phrases.has_pause(*verbs):
        return
    last = max(first.predicate.id, second.predicate.id)
    for giver, taker in (first, second), (second, first):
        if not taker.having(OBJECTS):
            for role in giver.having(OBJECTS):
                if role.head.id > last:
                    _infer(taker, role, role.label, confidence)


def _infer(frame: Frame, role: Role, label: str, confidence: float | None) -> None:
    share = joint(joint(role.confidence, confidence), _STEP)
    is_own = role.start <= frame.predicate.start < role.end
    is_new = not is_own and not any(other.head is role.head for other in frame.roles)
    if is_new and (share is None or share >= _LEAST):
        frame.roles.append(role._replace(label=label, confidence=share, inferred=True))

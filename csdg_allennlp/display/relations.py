"""What each relation label of SemEval-2016 Task 9 means, in English and in Chinese."""

ROLES = {
    "Agt": ("Agent: who does the action on purpose", "施事：有意发出动作的一方"),
    "Exp": ("Experiencer: what is in a state, or changes", "当事：处于某种状态或发生变化的一方"),
    "Aft": ("Affected: who feels or thinks", "感事：产生情感或心理活动的一方"),
    "Poss": ("Possessor: the owner, or the whole", "领事：拥有者或整体"),
    "Pat": ("Patient: what the action changes", "受事：被动作改变的对象"),
    "Cont": ("Content: what the action is about, unchanged", "客事：动作涉及而不改变的对象"),
    "Prod": ("Product: what the action creates", "成事：动作产生的事物"),
    "Orig": ("Origin: whom or what a thing comes from", "源事：事物的来源"),
    "Datv": ("Dative: a receiver, target or companion", "涉事：接受者、针对的对象或伴随者"),
    "Comp": ("Comparison: what a thing is compared with", "比较：用来相比的对象"),
    "Belg": ("Belonging: what is owned, or the part", "属事：被拥有的事物或部分"),
    "Clas": ("Class: what a thing is, or becomes", "类事：主体的类别或身份"),
    "Accd": ("According to: the rule or basis", "依据：所依照的标准"),
    "Reas": ("Reason: what brings the event about", "缘故：引起事件的原因"),
    "Int": ("Intention: what the action aims at", "意图：动作要达到的目标"),
    "Cons": ("Consequence: what the action ends in", "结局：动作造成的结果"),
    "Mann": ("Manner: how it is done", "方式：动作进行的方法"),
    "Tool": ("Tool: what it is done with", "工具：动作使用的器具"),
    "Matl": ("Material: what is used up", "材料：动作消耗的原料"),
    "Time": ("Time: when it happens", "时间：事件发生的时候"),
    "Tini": ("Start time: since when", "起始时间：从何时开始"),
    "Tfin": ("End time: until when", "终止时间：到何时结束"),
    "TDur": ("Duration: for how long", "时段：持续多久"),
    "Trang": ("Time span: how far apart in time", "时距：相隔多久"),
    "Loc": ("Location: where it happens", "空间：事件发生的地方"),
    "Lini": ("Start place: from where", "原处所：从何处出发"),
    "Lfin": ("End place: to where", "终处所：到达何处"),
    "Lthru": ("Path: through where", "通过处所：经过何处"),
    "Dir": ("Direction: towards what", "趋向：动作的朝向"),
    "Stat": ("State: the condition in which it happens", "状态：事件发生时的情形"),
    "Sini": ("Start state: the condition before", "起始状态：变化之前的情形"),
    "Sfin": ("End state: the condition after", "终止状态：变化之后的情形"),
    "Sproc": ("Process: what is gone through", "历经状态：所经历的过程"),
    "Sco": ("Scope: the field or extent concerned", "范围：所涉及的方面或限度"),
    "Quan": ("Quantity: how many", "数量：多少"),
    "Qp": ("Quantity phrase: a number with its measure word", "数量词组：数词加量词"),
    "Freq": ("Frequency: how many times", "频率：发生的次数"),
    "Seq": ("Sequence: which in order", "顺序：排在第几"),
    "Nvar": ("Change: by how much", "变化量：增减了多少"),
    "Nini": ("Start amount: from how much", "起始量：变化之前的数量"),
    "Nfin": ("End amount: to how much", "终止量：变化之后的数量"),
    "Desc": ("Description: a trait of the head", "描写：中心词的特征"),
    "Host": ("Host: what an attribute belongs to", "宿主：属性所依附的事物"),
    "Nmod": ("Name: what the head is called", "名字修饰：中心词的名称"),
    "Tmod": ("Time modifier: narrows a time word", "时间修饰：限定时间词"),
}
EVENTS = {
    "Root": ("Root: the sentence's main word", "根：全句的核心词"),
    "eCoo": ("Coordination: this and that", "并列：几件事同时成立"),
    "eSelt": ("Choice: this or that", "选择：几件事取其一"),
    "eEqu": ("Equivalence: two names for one thing", "等同：两种说法指同一事物"),
    "ePrec": ("Precedent: happens before", "先行：先发生的事"),
    "eSucc": ("Succession: happens next", "顺承：接着发生的事"),
    "eProg": ("Progression: goes further", "递进：意思更进一层"),
    "eAdvt": ("Contrast: against expectation", "转折：与预期相反"),
    "eCau": ("Cause: the event that explains the head", "原因：引起另一件事的事"),
    "eResu": ("Result: the event that follows from the head", "结果：由另一件事引起的事"),
    "eInf": ("Inference: what one concludes", "推论：由此得出的判断"),
    "eCond": ("Condition: what must hold", "条件：必须满足的前提"),
    "eSupp": ("Supposition: what is assumed", "假设：设想的情况"),
    "eConc": ("Concession: even if this holds", "让步：即使如此也不改变"),
    "eMetd": ("Method: the event that serves as a means", "手段：用来达到目的的事"),
    "ePurp": ("Purpose: the event aimed at", "目的：想要实现的事"),
    "eAban": ("Abandonment: the option given up", "割舍：放弃的选项"),
    "ePref": ("Preference: the option taken", "选取：选中的选项"),
    "eSum": ("Summary: sums up what came before", "总括：总结前文"),
    "eRect": ("Elaboration: spells out the parts", "分叙：分别加以说明"),
}
MARKERS = {
    "mConj": ("Conjunction", "连词标记"),
    "mAux": ("Structural particle, such as 的", "结构助词标记，如“的”"),
    "mPrep": ("Preposition", "介词标记"),
    "mTone": ("Mood particle, such as 吗", "语气标记，如“吗”"),
    "mTime": ("Time or aspect word, such as 了", "时间标记，如“了”"),
    "mRang": ("Range word, such as 都 or 里", "范围标记，如“都”“里”"),
    "mDegr": ("Degree word, such as 很", "程度标记，如“很”"),
    "mFreq": ("Frequency word, such as 常常", "频率标记，如“常常”"),
    "mDir": ("Direction word, such as 起来", "趋向标记，如“起来”"),
    "mPars": ("Parenthetical remark", "插入语标记"),
    "mNeg": ("Negation", "否定标记"),
    "mMod": ("Modal word, such as 能", "情态标记，如“能”"),
    "mPunc": ("Punctuation", "标点标记"),
    "mRept": ("Repeated word", "重复标记"),
    "mMaj": ("Plural or list marker, such as 等", "多数标记，如“等”"),
    "mVain": ("Content word used without its meaning", "实词虚化标记"),
    "mSepa": ("Part of a word that has been split", "离合词标记"),
    "mQuaf": ("Marker on a quantity", "数量附加标记"),
}
PREFIXES = {
    "r": (
        "reversed: the verb modifies the noun that has this role",
        "反关系：动词修饰充当该角色的名词",
    ),
    "d": ("nested: a whole event has this role", "嵌套关系：整个事件充当该角色"),
}
_PLAIN = ROLES | EVENTS | MARKERS
LABELS = frozenset((*_PLAIN, *(prefix + role for prefix in PREFIXES for role in ROLES)))


def explain(label: str) -> tuple[str, str] | None:
    """What a label of the task means, in English and Chinese, or None for any other."""
    label = label.replace("Tdur", "TDur")  # some corpora spell it so
    if label[:1] in PREFIXES and label[1:] in ROLES:
        (english, chinese), (how, how_in_chinese) = ROLES[label[1:]], PREFIXES[label[0]]
        return f"{english} ({how})", f"{chinese}（{how_in_chinese}）"
    return _PLAIN.get(label)


def label_in_any_case(label: str) -> str | None:
    """The label of the task that differs from this one in case alone, if there is one."""
    return next((one for one in LABELS if one.lower() == label.lower()), None)

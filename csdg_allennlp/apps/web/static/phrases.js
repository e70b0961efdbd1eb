// Everything that the page says, in English and in Chinese.
const PHRASES = {
  title: ["Chinese semantic dependency graphs", "中文语义依存图"],
  paste: ["Paste Chinese text. Ctrl+Enter parses it.", "粘贴中文文本，按 Ctrl+Enter 开始分析。"],
  words: ["Spaces mark my words, one sentence a line", "已用空格分词，每行一句"],
  join: ["Join wrapped lines", "合并折行"],
  wordsHint: ["This text looks split into words already.", "这段文本看起来已经分好词了。"],
  wordsAccept: ["Use my words", "使用我的分词"],
  spacesHint: ["This text has no spaces, so each line would be one word.", "这段文本没有空格，每一行会被当作一个词。"],
  spacesAccept: ["Find the words for me", "自动分词"],
  joinHint: ["Lines seem to break in mid-sentence.", "有些行似乎在句子中间断开了。"],
  joinAccept: ["Join them", "合并这些行"],
  parse: ["Parse", "分析"],
  cancel: ["Cancel", "取消"],
  saveEvents: ["Download events (CSV)", "下载事件表（CSV）"],
  saveRoles: ["Download roles (CSV)", "下载角色表（CSV）"],
  saveConllu: ["Download CoNLL-U", "下载 CoNLL-U"],
  saveJson: ["Download JSON", "下载 JSON"],
  saveSvg: ["Save SVG", "保存 SVG"],
  savePng: ["Save PNG", "保存 PNG"],
  fullSize: ["Full size", "原始大小"],
  hideNumbers: ["Hide numbers", "隐藏数字"],
  stale: ["These results are for an earlier text. Press Parse to update them.", "下方是之前文本的结果，按“分析”即可更新。"],
  api: ["API description", "接口说明"],
  key: [
    "Arrows run from head to dependent, with how likely each is right. Blue arcs are further heads, " +
      "and purple marks entities. Choose a word to see its arcs. Point at, tap or Tab to any tag or label for its meaning.",
    "箭头从中心词指向依存词，数字是置信度。蓝色的弧是额外的中心词，紫色标出实体。" +
      "选择一个词可查看它的依存弧；指向、点按或用 Tab 键选中任一标记，可查看含义。",
  ],
  parsing: ["Parsing…", "正在分析…"],
  slow: [
    "Still waiting for the server. You can cancel, and check that csdg serve is running.",
    "仍在等待服务器。可以取消，并检查 csdg serve 是否正常运行。",
  ],
  cancelled: ["Cancelled.", "已取消。"],
  unreachable: [
    "The server did not answer. Check that csdg serve is running, then press Parse again.",
    "服务器没有响应。请确认 csdg serve 正在运行，然后再按“分析”。",
  ],
  busy: ["The server is busy. Wait a moment, then press Parse again.", "服务器繁忙，请稍后再按“分析”。"],
  failed: ["The server failed on this text. Its log says why.", "服务器处理这段文本时出错，原因见服务器日志。"],
  // The server gives its reasons in English.
  refused: ["This text could not be parsed: {0}.", "无法分析这段文本，请检查其中是否有异常字符。"],
  sentenceTooLong: ["This text could not be parsed: {0}.", "有一句话太长，无法分析。请把它分成几句，每句不超过 1,000 个词。"],
  tooLong: [
    "The text has {0} characters, and the limit is {1}. Parse it in parts, or use csdg parse.",
    "文本有 {0} 个字符，上限是 {1} 个。请分段分析，或使用 csdg parse。",
  ],
  empty: ["There is no text to parse.", "没有可分析的文本。"],
  kept: ["The earlier results are still below.", "之前的结果仍保留在下方。"],
  one: ["1 sentence", "1 个句子"],
  many: ["{0} sentences", "{0} 个句子"],
  sentenceWords: ["Words of sentence {0}", "第 {0} 句的词"],
  heads: ["Heads:", "中心词："],
  dependents: ["Dependents:", "依存词："],
  none: ["none", "无"],
  root: ["root", "根"],
  predicate: ["Predicate", "谓词"],
  role: ["Role", "角色"],
  phrase: ["Who or what", "内容"],
  confidence: ["Confidence", "置信度"],
  roles: ["All roles", "全部角色"],
  subject: ["Subject", "主体"],
  object: ["Object", "客体"],
  status: ["Happens?", "是否发生"],
  time: ["Time", "时间"],
  place: ["Place", "地点"],
  amount: ["Amount", "金额或比例"],
  condition: ["Condition", "条件"],
  cause: ["Cause", "原因"],
  purpose: ["Purpose", "目的"],
  // The page's own terms, each with its meaning.
  inferred: ["inferred", "推断"],
  inferredMeans: ["Understood from the sentence, with no arc in the graph", "根据上下文推断，图中没有对应的弧"],
  fact: ["yes", "是"],
  factMeans: ["Stated as a fact", "作为事实陈述"],
  factNot: ["no", "否"],
  factNotMeans: ["Stated not to happen", "明确没有发生"],
  possible: ["possible", "未然"],
  possibleMeans: ["Future, planned, supposed or asked", "将来、计划、假设或疑问"],
  possibleNot: ["possible, not", "未然，否定"],
  possibleNotMeans: ["Refused, or not planned or expected", "被拒绝，或不打算、预计不会发生"],
  required: ["required", "必须"],
  requiredMeans: ["Ordered or advised", "被要求或被建议"],
  requiredNot: ["forbidden", "禁止"],
  requiredNotMeans: ["Must not happen", "不得发生"],
  permitted: ["permitted", "允许"],
  permittedMeans: ["Allowed, or within someone's ability", "被允许，或有能力做到"],
  permittedNot: ["need not", "不必"],
  permittedNotMeans: ["Does not have to happen", "不需要发生"],
};

export const language = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";

export function inLanguage(pair) {
  return pair[Number(language === "zh")];
}

export function phrase(name, ...values) {
  return inLanguage(PHRASES[name]).replace(/\{(\d)\}/g, (_, at) => values[at].toLocaleString(language));
}

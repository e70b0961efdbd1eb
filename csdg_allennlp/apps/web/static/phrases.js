// Everything that the page says, in English and in Chinese.
const PHRASES = {
  title: ["Chinese semantic dependency graphs", "中文语义依存图"],
  paste: ["Paste Chinese text. Ctrl+Enter parses it.", "粘贴中文文本，按 Ctrl+Enter 开始分析。"],
  words: ["Spaces mark my words, one sentence a line", "已用空格分词，每行一句"],
  join: ["Join wrapped lines", "合并折行"],
  wordsHint: ["This text looks split into words already.", "这段文本看起来已经分好词了。"],
  wordsAccept: ["Use my words", "使用我的分词"],
  joinHint: ["Lines seem to break in mid-sentence.", "有些行似乎在句子中间断开了。"],
  joinAccept: ["Join them", "合并这些行"],
  parse: ["Parse", "分析"],
  cancel: ["Cancel", "取消"],
  saveRoles: ["Download roles (CSV)", "下载角色表（CSV）"],
  saveConllu: ["Download CoNLL-U", "下载 CoNLL-U"],
  saveJson: ["Download JSON", "下载 JSON"],
  saveSvg: ["Save SVG", "保存 SVG"],
  savePng: ["Save PNG", "保存 PNG"],
  fullSize: ["Full size", "原始大小"],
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
  refused: ["This text could not be parsed: {0}.", "无法分析这段文本：{0}。"],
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
  negated: ["negated", "否定"],
  possible: ["possible", "未然"],
  required: ["required", "必须"],
  permitted: ["permitted", "允许"],
  inferred: ["inferred", "推断"],
};

export const language = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";

export function inLanguage(pair) {
  return pair[Number(language === "zh")];
}

export function phrase(name, ...values) {
  return inLanguage(PHRASES[name]).replace(/\{(\d)\}/g, (_, at) => values[at].toLocaleString(language));
}

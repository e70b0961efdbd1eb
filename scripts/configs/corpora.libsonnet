// Paths inside the scripts' work folder.
{
  gold(split):: ['data/semeval16/%s.%s.conll' % [domain, split] for domain in ['news', 'text']],
  // The same with knowledge tags.
  tagged(split):: ['%s.%s.conll' % [domain, split] for domain in ['news', 'text']],
  silver_and_gold(times):: ['silver.conll'] + std.repeat(self.tagged('train'), times),
  names(sets):: ['data/names/%s.train.jsonl' % set for set in sets],
  // Corpora whose missing layers the first model has filled in.
  filled(names):: ['filled/%s.jsonl' % name for name in names],
  // A data path from [passes in all, path] or [passes in all, path, convention].
  mix(epochs, parts):: [
    { weight: part[0] / epochs, path: part[1], convention: (part + [{}])[2], stream: false }
    for part in parts
  ],
}

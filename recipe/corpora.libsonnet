// Paths inside the recipe's work folder.
{
  semeval(split):: ['data/semeval16/%s.%s.conll' % [domain, split] for domain in ['news', 'text']],
  modern(part):: ['data/modern/%s.jsonl' % part],
  words(sets):: ['data/words/%s.train.txt' % set for set in sets],
  names(sets):: ['data/names/%s.train.jsonl' % set for set in sets],
  // Corpora whose missing layers the teacher has filled in.
  taught(names):: ['taught/%s.jsonl' % name for name in names],
  // A data path from pairs of the passes in the whole run and the files.
  mix(epochs, parts):: [{ weight: part[0] / epochs, path: part[1], stream: false } for part in parts],
}

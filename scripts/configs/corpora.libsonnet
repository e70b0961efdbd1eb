// Paths inside the script's work folder.
{
  // The gold graphs, with knowledge tags.
  tagged(split):: ['%s.%s.conll' % [domain, split] for domain in ['news', 'text']],
  silver_and_gold(times):: ['silver.conll'] + std.repeat(self.tagged('train'), times),
}

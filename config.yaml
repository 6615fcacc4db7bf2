# Every setting, with its default. Use this file with --config, or set one key with --set model.window=1d
# or TRACKER_MODEL__WINDOW=1d. A flag beats the environment, which beats the file.

text:
  # The texts' language code, or a list of codes.
  language: "en"

model:
  # The sliding window: a number of texts, or a duration such as 1d.
  window: 600
  # On a busy feed with times, a counted window stretches to this.
  min_span: "6h"
  # Usable texts that the first topics are fitted on.
  starting_set: 600
  # K of the starting set; 0 chooses it from the data.
  starting_topics: 0
  # Word weights: tfidf or raw counts.
  weighting: "tfidf"
  # A text matches below this quantile of the distances.
  quantile: 0.75
  # Distinct texts that a new topic needs.
  min_support: 3
  # A topic retires when its share stays below epsilon / K.
  epsilon: 0.1
  # How long it must stay below, where texts have times.
  retire_after: "3d"
  # Above 1 gives more alarms, below 1 fewer.
  sensitivity: 1.0
  # Streams in one process; texts of further ones are rejected.
  max_streams: 1000
  # Live topics per stream, and as many retired ones.
  max_topics: 2000
  # Words per stream; rare, old ones are evicted.
  max_vocabulary: 100000

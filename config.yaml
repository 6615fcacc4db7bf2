# Every setting, with its default. Use this file with --config, or set one key with --set model.window=1d
# or TRACKER_MODEL__WINDOW=1d. A flag beats the environment, which beats the file.

kafka:
  # A broker's host:port, or a list.
  bootstrap_servers: "localhost:9092"
  # The daemon's consumer group; workers add a suffix.
  group_id: "tracker"
  topics:
    # Texts come in here.
    texts: "tracker.texts"
    # Topic events, keyed by stream.
    events: "tracker.events"
    # Each text's topic, keyed by the text's id.
    assignments: "tracker.assignments"
    # Records that can't be used, with the reason.
    dead_letters: "tracker.dead-letters"
    # The daemon's saved model; compacted.
    state: "tracker.state"
    # Texts from analyze-workers to the daemon.
    analyzed: "tracker.analyzed"
    # Requests to the names worker.
    name_requests: "tracker.name-requests"
    # Results of the names worker.
    name_results: "tracker.name-results"
  # Partitions of each topic that has to be created.
  partitions: 1
  # Their replicas; 0 is 3 where the cluster has the brokers.
  replicas: 0
  # Where a new group starts: earliest, latest or a time such as 2026-01-31.
  start: "earliest"
  # Producers key texts by stream, so instances can share partitions.
  keyed_by_stream: false
  # The daemon reads the analyze-workers' topic in place of the texts.
  analyzed: false
  # The most texts in one transaction.
  batch_size: 16000
  # The longest that texts stay in the journal.
  snapshot_interval: "5m"
  # How long a silent instance keeps its partitions.
  session_timeout: "10s"
  # How long a starting command tries to connect.
  connect_timeout: "10s"
  # The longest wait for Kafka; then clients reconnect and restore.
  timeout: "15s"
  tls:
    # Encrypt connections. Any of the files below also turns it on.
    enabled: false
    # PEM file of the authorities to trust, in place of the system's.
    ca_file: null
    # PEM file of this client's certificate, for mutual TLS.
    cert_file: null
    # PEM file of its key, unless cert_file holds that too.
    key_file: null
    # The key's password, or file:PATH.
    key_password: ""
  sasl:
    # PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM.
    mechanism: null
    # The user to log in as, or OAuth's client id.
    username: ""
    # Its password or client secret, or file:PATH.
    password: ""
    # OAuth: the endpoint that gives tokens for client credentials.
    token_url: ""
    # OAuth: the scope to ask for.
    scope: ""
    # OAuth: SASL extensions, such as logicalCluster.
    extensions: {}
  # Further kafka-python settings, such as request_timeout_ms.
  client: {}

http:
  # The address to serve on. Beyond loopback, the dashboard and API need the token.
  host: "127.0.0.1"
  # 0 takes a free port. At 8080, analyze-worker takes 8081, names-worker 8082, notify 8083.
  port: 8080
  # Allows reading the dashboard and API: the token, or file:PATH.
  token: ""
  # Allows changes, such as muting and erasing: another token, or file:PATH.
  write_token: ""
  # Further host names to answer to on loopback, as for a proxy.
  allowed_hosts: []
  # /livez fails when the loop has not turned for this long.
  stall_after: "90s"

input:
  fields:
    # The field with the text, or several to join. A dot goes deeper: payload.body.
    text: ["text"]
    # The field whose HTML is read as its visible text.
    html: "html"
    # The field with the text's id.
    id: "id"
    # The field with its time. An empty name reads no times.
    timestamp: "timestamp"
    # The field with its stream.
    stream: "stream"
    # The field with its author.
    author: "author"
    # The field with its language code.
    language: "language"
    # The field with its own vector, read if input.vector_length is set.
    vector: "vector"
  # Further fields to keep, unmasked, for filters and breakdowns.
  keep: []
  # A file's format: auto, jsonl, json, csv (or TSV), feed, mail, text (one a line) or whole (one a file).
  format: "auto"
  # Take a file's texts by their time, or as in the file.
  order: "time"
  # The key that a JSON file's records lie under, such as data.items.
  records: ""
  # The sheet of a workbook. Empty: the largest with texts, and those like it.
  sheet: ""
  # The encoding of a file that has no byte-order mark, such as windows-1252.
  encoding: "utf-8"
  # How to read 03/04/2014: auto, day-first or month-first.
  date_order: "auto"
  # The language of month names other than English. Empty: any.
  date_language: ""
  # The zone of times that name none, such as Europe/Helsinki.
  timezone: "UTC"
  # Characters in a text; a longer one is rejected.
  max_text_length: 2000000
  # Numbers in a record's own vector. 0: read none.
  vector_length: 0
  schema_registry:
    # A Schema Registry, to read Kafka values in Avro and Protobuf.
    url: ""
    # The user or API key to log in as.
    username: ""
    # Its password or API secret, or file:PATH.
    password: ""
    # PEM file of the authorities to trust, in place of the system's.
    ca_file: null
    # PEM file of this client's certificate and key, for mutual TLS.
    cert_file: null

text:
  # The language code, or a list of codes. Texts in others are recognised too.
  language: "en"
  # Count the forms of a word (sanction, sanctions) as one word.
  stemming: true
  # Words to leave out, or patterns such as 1*.*. It can change without losing the model.
  ignore: []
  # Use all words, chosen parts of speech (pos) or named entities.
  features: "words"
  # The universal tags that `features: pos` keeps.
  parts_of_speech: ["NOUN", "PROPN"]
  # The spaCy model, by name or folder, for pos and entities.
  spacy_model: "en_core_web_sm"
  # To go by meaning too: a sentence model's name on the Hugging Face hub, or its folder.
  sentence_model: null
  # Example texts: masked (no credentials, e-mail addresses, phone or card numbers), plain, or ids only.
  examples: "masked"
  # Characters kept of an example text.
  example_length: 200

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
  # T_E, the largest cosine distance within a new topic's texts; 0 calibrates it.
  emergence_threshold: 0.0
  # T_Δ, a new topic's least cosine distance from the others; 0 calibrates it.
  separation_threshold: 0.0
  # A topic's words are updated within this many of its texts.
  update_every: 64
  # A word enters topics when it recurs this many times its usual rate.
  min_lift: 1.0
  # A topic retires when its share stays below epsilon / K.
  epsilon: 0.1
  # How long it must stay below, where texts have times.
  retire_after: "3d"
  # Above 1 gives more alarms, below 1 fewer.
  sensitivity: 1.0
  # Streams in one process; texts of further ones are rejected.
  max_streams: 1000
  # A stream without topics that is silent so long gives its place to a new one.
  stream_idle_after: "1d"
  # Live topics per stream, and as many retired ones.
  max_topics: 2000
  # Words per stream; rare, old ones are evicted.
  max_vocabulary: 100000

archive:
  # Keep whole texts, for those who can read the dashboard to list and search.
  enabled: true
  # The daemon's database: postgresql://USER:PASSWORD@HOST/NAME, sqlite:///PATH, or file:PATH of a URL.
  url: ""
  # The daemon deletes a text this long after it was archived.
  max_age: "90d"
  # Above this size, the daemon deletes the oldest texts.
  max_megabytes: 2000

notify:
  # The URL that alarms are posted to, or file:PATH.
  webhook: ""
  # An Authorization header for it, or file:PATH.
  authorization: ""
  # What to post: slack or cloudevents.
  format: "slack"
  # Topic events to post, such as merged or retired. Watches' alarms always pass.
  types: ["emerged", "surged", "revived"]
  # low, medium or high. Types without a severity always pass.
  min_severity: "medium"
  # A topic is quiet this long, unless its severity rises.
  cooldown: "6h"
  # Older events are left out; 0s sends those of any age.
  max_age: "1h"
  # Where readers reach the dashboard, for links; empty for no link.
  dashboard_url: "http://localhost:8080"
  # By name: a webhook of their own for some streams, watches or a min_severity.
  routes: {}
  # Post a digest: never, daily, or weekly on Mondays.
  digest: "never"
  # Its hour, in UTC.
  digest_hour: 8
  # Where notify asks for it, with http.token; empty for the dashboard_url.
  daemon_url: ""

names:
  # auto, or one of the paper's: kmeans, kmedoids, svd, nmf.
  method: "auto"
  # The number of people per name; null estimates it.
  k: null
  # Order people by their documents' ranks: mean, best, top-k or median.
  ranking: "mean"
  # How many of a person's best ranks `top-k` averages.
  top_k: 2
  # Dimensions that `svd` keeps.
  svd_rank: 12
  # Seed of the random starts.
  seed: 0
  # Documents under one name; a name with more is refused.
  max_documents: 20000
  # MB of unfinished requests that a worker holds per partition.
  max_waiting_mb: 256
  # How long a worker waits for a request's next part.
  parts_timeout: "10m"
# Named searches with counts and alarms of their own, as NAME: WORDS.
watches: {}

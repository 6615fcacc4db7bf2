# Written by generate.py.
asyncapi: 3.0.0
info: {title: topic-tracker, version: 0.1.0, description: 'The Kafka topics, by their default names. Subscribe with isolation.level=read_committed.'}
servers:
  kafka: {host: 'localhost:9092', protocol: kafka}
channels:
  texts:
    address: tracker.texts
    messages:
      record:
        contentType: application/json
        payload: {$ref: '#/components/schemas/Text'}
        bindings:
          kafka:
            key: {type: string, description: Anything; the stream if kafka.keyed_by_stream is set.}
  assignments:
    address: tracker.assignments
    messages:
      record:
        contentType: application/json
        payload: {$ref: '#/components/schemas/Assignment'}
        bindings:
          kafka:
            key: {type: string, description: The text's id.}
  events:
    address: tracker.events
    messages:
      record:
        contentType: application/cloudevents+json
        payload: {$ref: '#/components/schemas/Event'}
        bindings:
          kafka:
            key: {type: string, description: The stream.}
        headers:
          type: object
          properties:
            content-type: {const: application/cloudevents+json}
          required: [content-type]
  name_requests:
    address: tracker.name-requests
    messages:
      record:
        contentType: application/json
        payload: {$ref: '#/components/schemas/NameRequest'}
        bindings:
          kafka:
            key: {type: string, description: The request's id.}
  name_results:
    address: tracker.name-results
    messages:
      record:
        contentType: application/json
        payload: {$ref: '#/components/schemas/NameResult'}
        bindings:
          kafka:
            key: {type: string, description: The request's id.}
  dead_letters:
    address: tracker.dead-letters
    messages:
      record:
        summary: A record that could not be used, with its own key, value and headers.
        contentType: application/octet-stream
        headers:
          type: object
          properties:
            tracker.reason: {type: string, description: Why the record was set aside.}
            tracker.topic: {type: string, description: The topic that it came from.}
            tracker.partition: {type: string, description: Its partition there.}
            tracker.offset: {type: string, description: Its offset there.}
            tracker.timestamp: {type: string, description: 'Its time there, in epoch milliseconds.'}
            tracker.truncated: {type: string, description: 'Only if it was too big to copy whole: its size in bytes.'}
          required: [tracker.reason, tracker.topic, tracker.partition, tracker.offset, tracker.timestamp]
operations:
  texts:
    action: receive
    channel: {$ref: '#/channels/texts'}
  assignments:
    action: send
    channel: {$ref: '#/channels/assignments'}
  events:
    action: send
    channel: {$ref: '#/channels/events'}
  name_requests:
    action: receive
    channel: {$ref: '#/channels/name_requests'}
  name_results:
    action: send
    channel: {$ref: '#/channels/name_results'}
  dead_letters:
    action: send
    channel: {$ref: '#/channels/dead_letters'}
components:
  schemas:
    Text:
      title: Text
      description: One text of a stream.
      type: object
      properties:
        text: {type: string}
        id:
          type: [string, integer]
        timestamp:
          description: RFC 3339, another common spelling, or epoch seconds or milliseconds.
          type: [string, number, 'null']
        stream: {type: string, default: default}
        author:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        language:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        vector: {description: 'The text''s own vector, read if input.vector_length is set.'}
        html: {description: Read as its visible text., type: string}
      anyOf:
      - required: [text]
      - required: [html]
    Assignment:
      title: Assignment
      description: A text's place among the topics. A later one for the same text replaces it.
      type: object
      properties:
        id: {type: string}
        stream: {type: string}
        status:
          enum: [adopted, emerging, empty, matched]
        topic:
          anyOf:
          - {type: integer}
          - {type: 'null'}
        weights:
          type: object
          additionalProperties: {type: number}
        distance: {type: number}
      required: [id, stream, status, topic, weights, distance]
    Event:
      title: Event
      description: A change in a topic's life, as a CloudEvent.
      type: object
      properties:
        specversion:
          enum: ['1.0']
        id: {type: string}
        source: {type: string}
        type:
          enum: [tracker.topic.emerged, tracker.topic.surged, tracker.topic.changed, tracker.topic.merged, tracker.topic.retired,
            tracker.topic.revived, tracker.topic.grouped, tracker.topic.renamed, tracker.topic.muted, tracker.topic.unmuted,
            tracker.topic.unmerged, tracker.watch.added, tracker.watch.removed, tracker.watch.surged, tracker.watch.hit, tracker.texts.erased]
        time:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        data: {$ref: '#/components/schemas/EventData'}
      required: [specversion, id, source, type, data]
      allOf:
      - if:
          properties:
            type: {const: tracker.topic.emerged}
        then:
          properties:
            data:
              required: [severity, initial]
      - if:
          properties:
            type: {const: tracker.topic.surged}
        then:
          properties:
            data:
              required: [severity, rate]
      - if:
          properties:
            type: {const: tracker.topic.changed}
        then:
          properties:
            data:
              required: [earlier_keywords]
      - if:
          properties:
            type: {const: tracker.topic.merged}
        then:
          properties:
            data:
              required: [into]
      - if:
          properties:
            type: {const: tracker.topic.retired}
        then:
          properties:
            data:
              required: [lifetime]
      - if:
          properties:
            type: {const: tracker.topic.revived}
        then:
          properties:
            data:
              required: [severity]
      - if:
          properties:
            type: {const: tracker.topic.grouped}
        then:
          properties:
            data:
              required: [theme]
      - if:
          properties:
            type: {const: tracker.topic.muted}
        then:
          properties:
            data:
              required: [muted]
      - if:
          properties:
            type: {const: tracker.topic.unmerged}
        then:
          properties:
            data:
              required: [parent, earlier_topic]
      - if:
          properties:
            type: {const: tracker.watch.added}
        then:
          properties:
            data:
              required: [watch]
      - if:
          properties:
            type: {const: tracker.watch.removed}
        then:
          properties:
            data:
              required: [watch]
      - if:
          properties:
            type: {const: tracker.watch.surged}
        then:
          properties:
            data:
              required: [watch, severity, rate]
      - if:
          properties:
            type: {const: tracker.watch.hit}
        then:
          properties:
            data:
              required: [watch, severity]
    EventData:
      title: EventData
      description: An event's topic as it stood then. The fields with defaults belong to some kinds only.
      type: object
      properties:
        stream: {type: string}
        topic: {type: integer}
        position: {type: integer}
        label: {type: string}
        keywords:
          type: array
          items: {type: string}
        examples:
          type: array
          items: {$ref: '#/components/schemas/Example'}
        support: {type: integer}
        theme:
          anyOf:
          - {type: integer}
          - {type: 'null'}
        headline:
          anyOf:
          - {type: string}
          - {type: 'null'}
        name:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        muted: {type: boolean, default: false}
        severity:
          anyOf:
          - enum: [high, low, medium]
          - {type: 'null'}
          default: null
        standout:
          anyOf:
          - {$ref: '#/components/schemas/Standout'}
          - {type: 'null'}
          default: null
        initial:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
          default: null
        evidence:
          anyOf:
          - {$ref: '#/components/schemas/Evidence'}
          - {type: 'null'}
          default: null
        parent:
          anyOf:
          - {type: integer}
          - {type: 'null'}
          default: null
        rate:
          anyOf:
          - {$ref: '#/components/schemas/Rates'}
          - {type: 'null'}
          default: null
        earlier_keywords:
          anyOf:
          - type: array
            items: {type: string}
          - {type: 'null'}
          default: null
        into:
          anyOf:
          - {type: integer}
          - {type: 'null'}
          default: null
        lifetime:
          anyOf:
          - {$ref: '#/components/schemas/Lifetime'}
          - {type: 'null'}
          default: null
        theme_label:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        earlier_topic:
          anyOf:
          - {type: integer}
          - {type: 'null'}
          default: null
        watch:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
      required: [stream, topic, position, label, keywords, examples, support]
    Example:
      title: Example
      description: 'A typical text of a topic: short, masked, or its id alone.'
      type: object
      properties:
        id: {type: string}
        text:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        time:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
      required: [id]
    Standout:
      title: Standout
      description: A kept field's value that is far more common among an alarm's texts than in the stream.
      type: object
      properties:
        field: {type: string}
        value: {type: string}
        texts: {type: integer}
        share: {type: number}
        stream_share: {type: number}
      required: [field, value, texts, share, stream_share]
    Evidence:
      title: Evidence
      description: Why a group of texts became a topic.
      type: object
      properties:
        spread: {type: number}
        emergence_threshold: {type: number}
        separation: {type: number}
        separation_threshold: {type: number}
        surprise: {type: number}
      required: [spread, emergence_threshold, separation, separation_threshold, surprise]
    Rates:
      title: Rates
      description: A topic's share of the stream's texts during a surge, and its norm.
      type: object
      properties:
        observed: {type: number}
        expected: {type: number}
      required: [observed, expected]
    Lifetime:
      title: Lifetime
      description: What a topic amounted to.
      type: object
      properties:
        texts: {type: integer}
        first_position: {type: integer}
        last_position: {type: integer}
        first_time:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        last_time:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
      required: [texts, first_position, last_position]
    NameRequest:
      title: NameRequest
      description: One name's documents, or one part of them. All parts carry the same `id`, which is also their Kafka key.
      type: object
      properties:
        name: {type: string}
        documents:
          type: array
          items: {$ref: '#/components/schemas/Document'}
        id:
          anyOf:
          - {type: string}
          - {type: integer}
          default: ''
        part: {type: integer, minimum: 1, default: 1}
        parts: {type: integer, minimum: 1, default: 1}
        method:
          anyOf:
          - enum: [auto, kmeans, kmedoids, nmf, svd]
          - {type: 'null'}
          default: null
        k:
          anyOf:
          - {type: integer, minimum: 1}
          - {type: 'null'}
          default: null
        ranking:
          anyOf:
          - enum: [best, mean, median, top-k]
          - {type: 'null'}
          default: null
        earlier:
          anyOf:
          - {$ref: '#/components/schemas/NameResult'}
          - {type: 'null'}
          default: null
      required: [name, documents]
    Document:
      title: Document
      description: A page or paper that mentions the name. It needs `text` or `html`.
      type: object
      properties:
        id:
          anyOf:
          - {type: string}
          - {type: integer}
          default: ''
        text:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        html:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        rank:
          anyOf:
          - {type: number, minimum: 0, maximum: 1000000000000000.0}
          - {type: 'null'}
          default: null
        url:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        title:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        authors:
          anyOf:
          - type: array
            items: {type: string}
          - {type: 'null'}
          default: null
        continued: {type: boolean, default: false}
        affiliation:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        venue:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        year:
          anyOf:
          - {type: integer}
          - {type: 'null'}
          default: null
        orcid:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        same_as:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer}
          - {type: 'null'}
          default: null
        different_from:
          anyOf:
          - type: array
            items:
              anyOf:
              - {type: string}
              - {type: integer}
          - {type: 'null'}
          default: null
      required: []
    NameResult:
      title: NameResult
      description: The people who bear a name, in ranked order. Each document is in exactly one cluster.
      type: object
      properties:
        name: {type: string}
        method:
          enum: [auto, kmeans, kmedoids, nmf, svd]
        ranking:
          enum: [best, mean, median, top-k]
        clusters:
          type: array
          items: {$ref: '#/components/schemas/Cluster'}
        request:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        last_id: {type: integer, minimum: 0, maximum: 9007199254740992, default: 0}
      required: [name, method, ranking, clusters]
    Cluster:
      title: Cluster
      description: One person. Documents come best rank first, and a lower score ranks higher.
      type: object
      properties:
        documents:
          type: array
          items: {type: string}
        score: {type: number}
        label: {type: string}
        keywords:
          type: array
          items: {type: string}
        id: {type: integer, minimum: 0, maximum: 9007199254740992, default: 0}
        confidences:
          type: array
          items: {type: number}
          default: []
        merged:
          type: array
          items: {type: integer}
          default: []
      required: [documents, score, label, keywords]

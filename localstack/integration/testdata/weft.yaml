defaults:
  contact: ops@example.org
  allow_private: true
  delay: 50ms
sources:
  manual:
    delay: 10ms
  purged:
    delay: 10ms
  private:
    headers: {X-Api-Key: '${ssm:/weft/weft-test/private-key}'}
  nightly:
    schedule: cron(30 2 * * ? *)
  sample:
    schedule: rate(1 day)
  paper:
    assets: true
    content:
      select: article
      remove: [.ad]
      stop_at: [.legal]
      next_page: a.next
      fields: {author: .byline}
  jobs:
    types: json
    paginate: {param: page}
    content: {each: '$.items[*]', key: id, fields: {id: $.id, title: $.title}}
  history:
    content: {next_page: a.next}
  released:
    retention: 36500d
  interrupted:
    retention: 36500d
  costly:
    max_cost: 0.000001
    notify: '${ssm:/weft/weft-test/hook}'

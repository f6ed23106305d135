-- Gives DuckDB the table that current_pages.sql reads, from rows/ under the working folder.
-- The columns are spelled out because a row leaves out the fields that it does not have.
CREATE VIEW all_rows AS SELECT * FROM read_ndjson('rows/*/*/*.jsonl.zst', maximum_object_size = 268435456, columns = {
  source: 'varchar', run: 'integer', url: 'varchar', via: 'varchar', depth: 'integer', seed: 'boolean',
  outcome: 'varchar', reason: 'varchar', rule: 'varchar', status: 'integer', content_type: 'varchar',
  fetched_at: 'varchar', digest: 'varchar', redirect_to: 'varchar', unasked: 'boolean', fallback: 'boolean',
  unkept: 'boolean',
  twin: 'varchar', next: 'varchar', opt_outs: 'varchar[]', warc: 'struct(object varchar, "offset" bigint, length bigint)',
  content: 'struct(title varchar, lang varchar, text varchar, markdown varchar, fields json, canonical varchar, published varchar, modified varchar, author varchar, description varchar, page_type varchar, records json[])'
});

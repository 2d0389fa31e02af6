// Usage: jsforce.js BUFFER_FOLDER RESULT_FOLDER ROWS
// The peer, in its cheapest form: a job for each file, all at once, and the results saved as the
// raw CSV that the org sends. It fails unless ROWS records were stored.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { Connection } = require('@jsforce/jsforce-node');

const POLL_MILLISECONDS = 100;
const HOUR = 3600 * 1000;

async function load(connection, file, resultFolder) {
  const job = connection.bulk2.createJob({ operation: 'insert', object: 'Contact' });
  await job.open();
  await job.uploadData(fs.createReadStream(file));
  await job.close();
  await job.poll(POLL_MILLISECONDS, HOUR);
  for (const fetch of ['getSuccessfulResults', 'getFailedResults', 'getUnprocessedRecords']) {
    fs.writeFileSync(path.join(resultFolder, `${job.id}-${fetch}.csv`), await job[fetch](true));
  }
  return job.getInfo().numberRecordsProcessed - job.getInfo().numberRecordsFailed;
}

async function main(bufferFolder, resultFolder, rows) {
  const connection = new Connection({
    instanceUrl: process.env.LOCALORG_URL,
    accessToken: process.env.LOCALORG_TOKEN,
    version: '62.0',
  });
  fs.mkdirSync(resultFolder);
  const files = fs.readdirSync(bufferFolder).filter((name) => name.endsWith('.csv'));
  const counts = await Promise.all(
    files.map((name) => load(connection, path.join(bufferFolder, name), resultFolder)),
  );
  const stored = counts.reduce((sum, count) => sum + count, 0);
  if (stored !== Number(rows)) {
    throw new Error(`${stored} of ${rows} rows were stored`);
  }
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});

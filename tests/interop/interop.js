// Usage: SFBULK_BUILD=DIR node interop.js
// jsforce, a client that shares nothing with this project, works with the stand-in org, and each
// of the two clients reads what the other wrote.
'use strict';

const assert = require('node:assert/strict');
const { spawn, execFileSync } = require('node:child_process');
const crypto = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { Connection, OAuth2 } = require('@jsforce/jsforce-node');
const { parse } = require('csv-parse/sync');
const { stringify } = require('csv-stringify/sync');

const POLLING = { pollInterval: 10, pollTimeout: 60000 };
const CONTACTS = [
  ['K1', 'Müller-Łęcka', '1980-02-29', '12.5', 'true', 'says "hello", twice'],
  ['K2', '00731', '1999-12-31', '-0.25', 'false', 'first line\nsecond line'],
  ['K3', '山田', '', '', 'false', '  spaces around  '],
].map(([External_Id__c, LastName, Birthdate, Score__c, DoNotCall, Description]) => ({
  External_Id__c,
  LastName,
  Birthdate,
  Score__c,
  DoNotCall,
  Description,
}));
const ALL_CONTACTS = `SELECT ${Object.keys(CONTACTS[0])} FROM Contact ORDER BY External_Id__c`;

// jsforce would send even loopback requests to a proxy.
for (const name of Object.keys(process.env)) {
  if (/^https?_proxy$/i.test(name)) delete process.env[name];
}

function built(name) {
  return path.join(process.env.SFBULK_BUILD, name);
}

// A test with an org of its own, to which jsforce has signed in with a password.
function withOrg(name, flags, body) {
  test(name, { timeout: POLLING.pollTimeout }, async (context) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sfbulk-interop-'));
    const server = spawn(built('sfbulk-localorg'), ['--flow=password', ...flags], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    context.after(() => {
      server.kill();
      fs.rmSync(folder, { recursive: true });
    });

    const exports = (await text(server.stdout)).matchAll(/^export (\w+)=(.*)$/gm);
    const env = Object.fromEntries([...exports].map((match) => match.slice(1)));
    const app = {
      loginUrl: env.SF_LOGIN_URL,
      clientId: env.SF_CLIENT_ID,
      clientSecret: env.SF_CLIENT_SECRET,
    };
    const connection = new Connection({ oauth2: app, version: '62.0' });
    await connection.login(env.SF_USERNAME, env.SF_PASSWORD + env.SF_SECURITY_TOKEN);
    const sfbulk = (args, input) =>
      execFileSync(built('sfbulk'), args, {
        cwd: folder,
        env: { ...env, HOME: folder },
        input,
        encoding: 'utf8',
        stdio: 'pipe',
      });
    await body({ connection, sfbulk, app, env });
  });
}

function load(connection, job, input) {
  return connection.bulk2.loadAndWaitForResults({ object: 'Contact', ...job, input, ...POLLING });
}

async function query(connection, soql, options = {}) {
  const stream = await connection.bulk2.query(soql, { ...POLLING, ...options });
  const rows = [];
  return new Promise((resolve, reject) => {
    stream.on('record', (row) => rows.push(row));
    stream.on('error', reject).on('end', () => resolve(rows));
  });
}

function column(rows, name) {
  return rows.map((row) => row[name]).sort();
}

withOrg('jsforce signs in by each flow', [], async ({ connection, app, env }) => {
  assert.equal((await connection.identity()).username, env.SF_USERNAME);

  const machine = new Connection({ oauth2: app });
  await machine.authorize({ grant_type: 'client_credentials' });
  assert.ok((await machine.limits()).DailyBulkApiBatches.Remaining > 0);

  const oauth2 = new OAuth2({ ...app, redirectUri: 'http://localhost:1717/', useVerifier: true });
  const state = crypto.randomUUID();
  const approval = await fetch(oauth2.getAuthorizationUrl({ state }), { redirect: 'manual' });
  const callback = new URL(approval.headers.get('location')).searchParams;
  assert.equal(callback.get('state'), state);
  const person = new Connection({ oauth2 });
  await person.authorize(callback.get('code'));

  const expired = person.accessToken;
  await fetch(`${env.LOCALORG_URL}/localorg/expire-tokens`, { method: 'POST' });
  assert.equal((await person.describe('Contact')).keyPrefix, '003');
  assert.notEqual(person.accessToken, expired);
});

withOrg('jsforce runs each ingest operation', [], async ({ connection }) => {
  const nameless = { ...CONTACTS[0], External_Id__c: 'K9', LastName: '' };
  const inserted = await load(connection, { operation: 'insert' }, [...CONTACTS, nameless]);
  assert.deepEqual(column(inserted.successfulResults, 'External_Id__c'), ['K1', 'K2', 'K3']);
  assert.match(inserted.failedResults[0].sf__Error, /^REQUIRED_FIELD_MISSING:/);
  assert.deepEqual(inserted.unprocessedRecords, []);
  const id = (key) => inserted.successfulResults.find((row) => row.External_Id__c === key).sf__Id;

  await load(connection, { operation: 'update' }, [{ Id: id('K1'), Birthdate: null }]);
  const upserted = await load(
    connection,
    { operation: 'upsert', externalIdFieldName: 'External_Id__c' },
    ['K1', 'K4'].map((key) => ({ External_Id__c: key, LastName: `New ${key}` })),
  );
  assert.deepEqual(column(upserted.successfulResults, 'sf__Created'), ['false', 'true']);
  await load(connection, { operation: 'delete' }, [{ Id: id('K2') }]);
  await load(connection, { operation: 'hardDelete' }, [{ Id: id('K3') }]);

  const soql = 'SELECT LastName, Birthdate, IsDeleted FROM Contact ORDER BY External_Id__c';
  assert.deepEqual(await query(connection, soql, { scanAll: true }), [
    { LastName: 'New K1', Birthdate: '', IsDeleted: 'false' },
    { LastName: '00731', Birthdate: '1999-12-31', IsDeleted: 'true' },
    { LastName: 'New K4', Birthdate: '', IsDeleted: 'false' },
  ]);
});

withOrg('jsforce sees why a job failed', [], async ({ connection }) => {
  await assert.rejects(
    load(connection, { operation: 'insert' }, [{ Surname: 'A' }]),
    /Field name not found : Surname/,
  );
});

// Not those of a query job: jsforce ends its stream after the first page, and fails on the second.
withOrg('jsforce follows the pages of a REST query', ['--page-rows=2'], async ({ connection }) => {
  await load(connection, { operation: 'insert' }, CONTACTS);
  const { records } = await connection.query(ALL_CONTACTS, { autoFetch: true });
  assert.deepEqual(
    records.map((record) => record.Score__c),
    [12.5, -0.25, null],
  );
});

withOrg('sfbulk reads what jsforce wrote', [], async ({ connection, sfbulk }) => {
  await load(connection, { operation: 'insert' }, CONTACTS);
  assert.deepEqual(parse(sfbulk(['query', '-q', ALL_CONTACTS]), { columns: true }), CONTACTS);
});

withOrg('jsforce reads what sfbulk wrote', [], async ({ connection, sfbulk }) => {
  sfbulk(['insert', '-s', 'Contact', '-f', '-'], stringify(CONTACTS, { header: true }));
  assert.deepEqual(await query(connection, ALL_CONTACTS), CONTACTS);
});

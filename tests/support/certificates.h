/* Keys and certificates for tests, made with the openssl program on first use. */
#pragma once

#define KEY_PASSWORD "key-pass-phrase"

/* The borrowed path of one of:
 *   ca.pem                   the authority behind the next two
 *   server.pem, server.key   for 127.0.0.1
 *   client.pem, client.key   also as both.pem, and under KEY_PASSWORD as locked.key and client.p12
 *   jwt.pem, jwt.key         RSA, self-signed */
const char *certificate_file(const char *name);

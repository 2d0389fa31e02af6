#include "tests/support/certificates.h"

#include "tests/support/program.h"

#define NEW "openssl req -x509 -nodes -days 2 "
#define CURVE "-newkey ec -pkeyopt ec_paramgen_curve:P-256 "
#define SIGNED CURVE "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE "

// clang-format off
static const char script[] =
    NEW CURVE "-subj /CN=authority -keyout ca.key -out ca.pem\n"
    NEW SIGNED "-subj /CN=server -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.pem\n"
    NEW SIGNED "-subj /CN=client -keyout client.key -out client.pem\n"
    NEW "-newkey rsa:2048 -subj /CN=app -keyout jwt.key -out jwt.pem\n"
    "cat client.pem client.key > both.pem\n"
    "openssl pkey -in client.key -aes128 -passout 'pass:" KEY_PASSWORD "' -out locked.key\n"
    "openssl pkcs12 -export -in both.pem -passout 'pass:" KEY_PASSWORD "' -out client.p12\n";
// clang-format on

const char *certificate_file(const char *name)
{
    static const char *folder;

    if (!folder) {
        Outcome made = RUN(.program = "sh", .args = LIST("-ec", script));
        assert_status(made, 0);
        folder = made.folder;
    }
    return format("%s/%s", folder, name);
}

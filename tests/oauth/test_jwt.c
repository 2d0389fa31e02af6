#include "oauth/jwt.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name; /* the login URL */
    const char *audience;
} Case;

static const Case cases[] = {
    {"https://acme.my.salesforce.com", "https://login.salesforce.com"},
    {"https://acme--uat.sandbox.my.salesforce.com", "https://test.salesforce.com"},
    {"https://test.salesforce.com/services/oauth2/token", "https://test.salesforce.com"},
    {"https://acme.my.site.com/partners", "https://acme.my.site.com"},
};

static void check_audience(void **state)
{
    const Case *c = *state;
    g_autofree char *audience = sf_jwt_audience(&(SfCredentials){.login_url = (char *)c->name});

    assert_string_equal(audience, c->audience);
}

int main(void)
{
    return RUN_CASES(cases, check_audience);
}

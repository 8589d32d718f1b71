"""The formats of known providers' tokens. To add a provider, add a row.

A prefix that nothing else uses takes a body of almost any length, so that a token is still found
when it is cut short or its provider lengthens it. A prefix that could begin a word needs the exact
body. `provider_tokens` rejects a match that is words or a placeholder.
"""

# ruff: noqa: E501

ALNUM = "[A-Za-z0-9]{12,4096}"
WORD = "[A-Za-z0-9]{4}[A-Za-z0-9_]{8,4096}"
URL_SAFE = "[A-Za-z0-9_-]{12,4096}"
DOTTED = r"[A-Za-z0-9_-]{12,4096}(?:\.[A-Za-z0-9_-]{2,4096}){0,6}"
BASE64 = "[A-Za-z0-9+/_-]{12,8192}(?:=[A-Za-z0-9=]{0,16})?"
HEX = "[0-9a-fA-F]{12,256}"
UUID = "[0-9a-f]{8}-[0-9a-f-]{4,27}"
UPPER = "[A-Z0-9]{12,256}"
LABELLED = "(?:[a-z0-9]{1,12}[_-]){0,3}[A-Za-z0-9]{16}[A-Za-z0-9_-]{0,4096}"  # sk-live-v2-…


def _exactly(characters: str, least: int, most: int = 0) -> str:
    return f"[{characters}]{{{least},{most or least}}}(?![A-Za-z0-9])"


# fmt: off
PREFIXED = (
    # kind              prefixes                                        body
    # Models
    ("anthropic",       "sk-ant-",                                      URL_SAFE),
    ("openai",          "sk-proj- sk-svcacct- sk-admin- sk-None-",      URL_SAFE),
    ("openai",          "sess-",                                        _exactly("A-Za-z0-9", 40)),
    ("openrouter",      "sk-or-v1-",                                    HEX),
    ("anyscale",        "esecret_",                                     ALNUM),
    ("aws-bedrock",     "ABSK bedrock-api-key-",                        "(?=[A-Za-z0-9]{24})" + BASE64),
    ("cerebras",        "csk-",                                         ALNUM),
    ("firecrawl",       "fc-",                                          _exactly("0-9a-f", 32)),
    ("fireworks",       "fw_",                                          _exactly("A-Za-z0-9", 22, 40)),
    ("groq",            "gsk_",                                         ALNUM),
    ("huggingface",     "hf_ api_org_",                                 ALNUM),
    ("jina",            "jina_",                                        LABELLED),
    ("langsmith",       "lsv2_pt_ lsv2_sk_",                            WORD),
    ("nvidia",          "nvapi-",                                       URL_SAFE),
    ("perplexity",      "pplx-",                                        ALNUM),
    ("pinecone",        "pcsk_",                                        WORD),
    ("replicate",       "r8_",                                          ALNUM),
    ("tavily",          "tvly-",                                        LABELLED),
    ("together",        "tgp_v1_",                                      URL_SAFE),
    ("xai",             "xai-",                                         ALNUM),
    # Code and builds
    ("github",          "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",         WORD),
    ("gitlab",          "glpat- glrt- glptt- gldt- glcbt- glft- gloas- glsoat- glagent- glimt- glffct-", DOTTED),
    ("gitlab",          "GR1348941",                                    URL_SAFE),
    ("atlassian",       "ATATT3 ATCTT3 ATBB",                           BASE64),
    ("bitbucket",       "BBDC-",                                        BASE64),
    ("buildkite",       "bkua_ bkct_",                                  ALNUM),
    ("circleci",        "CCIPAT_ CCIPRJ_",                              WORD),
    ("sonar",           "squ_ sqp_ sqa_",                               HEX),
    ("sourcegraph",     "sgp_",                                         WORD),
    # Packages
    ("npm",             "npm_",                                         ALNUM),
    ("pypi",            "pypi-AgE",                                     URL_SAFE),
    ("rubygems",        "rubygems_",                                    HEX),
    ("crates",          "cio",                                          _exactly("A-Za-z0-9", 32)),
    ("nuget",           "oy2",                                          _exactly("a-z0-9", 43)),
    ("clojars",         "CLOJARS_",                                     HEX),
    ("docker",          "dckr_pat_ dckr_oat_",                          URL_SAFE),
    ("artifactory",     "AKCp cmVmdGtu",                                ALNUM),
    # Clouds and hosting
    ("aws",             "AKIA ASIA ABIA ACCA",                          _exactly("A-Z0-9", 12, 16)),
    ("aws",             "IQoJb3JpZ2lu FwoGZXIvYXdz",                    BASE64),
    ("google",          "AIza GOCSPX-",                                 URL_SAFE),
    ("google",          "ya29.",                                        r"(?:[a-z]\.)?" + DOTTED),
    ("google",          "1//0",                                         "[A-Za-z0-9_-]{30,512}"),
    ("alibaba",         "LTAI",                                         ALNUM),
    ("tencent",         "AKID",                                         _exactly("A-Za-z0-9", 32)),
    ("yandex",          "AQVN",                                         _exactly("A-Za-z0-9_-", 35, 38)),
    ("digitalocean",    "dop_v1_ doo_v1_ dor_v1_",                      HEX),
    ("fly",             "fo1_ fm1r_ fm1a_ fm2_",                        BASE64),
    ("heroku",          "HRKU-",                                        URL_SAFE),
    ("netlify",         "nfp_ nfc_ nfo_ nfu_",                          ALNUM),
    ("render",          "rnd_",                                         _exactly("A-Za-z0-9", 24, 40)),
    ("vercel",          "vcp_ vck_ vercel_blob_rw_",                    WORD),
    ("openshift",       "sha256~",                                      _exactly("A-Za-z0-9_-", 43)),
    ("tailscale",       "tskey-",                                       URL_SAFE),
    ("pulumi",          "pul-",                                         HEX),
    # Vaults and keys
    ("vault",           "hvs. hvb. hvr.",                               URL_SAFE),
    ("doppler",         "dp.pt. dp.st. dp.ct. dp.sa. dp.scim.",         r"(?:[\w-]{1,32}\.)?" + ALNUM),
    ("1password",       "ops_eyJ",                                      BASE64),
    ("1password",       "A3-",                                          "[A-Z0-9]{6}-[A-Z0-9]{6}[A-Z0-9-]{5,24}"),
    ("infisical",       "st.",                                          UUID + r"[0-9a-f.]{12,66}"),
    ("laravel",         "base64:",                                      "[A-Za-z0-9+/]{43}="),
    ("age",             "AGE-SECRET-KEY-1",                             UPPER),
    ("private-key",     "b3BlbnNzaC1rZXktdjE MC4CAQAwBQYDK2V MHcCAQEE", BASE64),
    ("private-key",     "MII",                                          "[A-Za-z0-9+/]{2}[AQgw]IBA[AD]" + BASE64),
    # Data
    ("aiven",           "AVNS_",                                        URL_SAFE),
    ("airtable",        "pat",                                          r"[A-Za-z0-9]{14}\." + HEX),
    ("databricks",      "dapi dose",                                    HEX + r"(?:-\d)?"),
    ("neon",            "npg_ napi_",                                   ALNUM),
    ("planetscale",     "pscale_tkn_ pscale_pw_ pscale_oauth_",         DOTTED),
    ("prefect",         "pnu_ pnb_",                                    ALNUM),
    ("supabase",        "sbp_ sb_secret_",                              URL_SAFE),
    ("xata",            "xau_",                                         ALNUM),
    # Monitoring
    ("axiom",           "xaat- xapt-",                                  UUID),
    ("dynatrace",       "dt0c01. dt0s01. dt0s02. dt0s16.",              r"[A-Z0-9]{8,24}\." + UPPER),
    ("grafana",         "glsa_ glc_ eyJrIjoi",                          BASE64),
    ("new-relic",       "NRAK- NRAA- NRII- NRIQ- NRRA-",                URL_SAFE),
    ("pagerduty",       "pdus+_ pdeu+_",                                URL_SAFE),
    ("posthog",         "phx_ phs_",                                    ALNUM),
    ("sentry",          "sntryu_ sntrya_ sntrys_",                      "[A-Za-z0-9+/=_]{12,1024}"),
    # Messages
    ("slack",           "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", URL_SAFE),
    ("slack",           "xoxd-",                                        "[A-Za-z0-9%+/=]{12,1024}"),
    ("brevo",           "xkeysib- xsmtpsib-",                           URL_SAFE),
    ("facebook",        "EAA",                                          _exactly("A-Za-z0-9", 80, 600)),
    ("nats",            "SUA SAA SOA",                                  _exactly("A-Z0-9", 55)),
    ("mailgun",         "key-",                                         _exactly("0-9a-z", 32)),
    ("mailersend",      "mlsn.",                                        HEX),
    ("resend",          "re_",                                          "[A-Za-z0-9]{8}_" + _exactly("A-Za-z0-9", 20, 32)),
    ("sendgrid",        "SG.",                                          DOTTED),
    ("twilio",          "SK",                                           _exactly("0-9a-f", 32)),
    # Payments and shops
    ("stripe",          "sk_live_ sk_test_ rk_live_ rk_test_",          ALNUM),
    ("stripe",          "whsec_",                                       BASE64),
    ("braintree",       "access_token$production$",                     "[0-9a-z$]{16,64}"),
    ("duffel",          "duffel_live_ duffel_test_",                    URL_SAFE),
    ("easypost",        "EZAK EZTK",                                    ALNUM),
    ("flutterwave",     "FLWSECK- FLWSECK_TEST-",                       URL_SAFE),
    ("klaviyo",         "pk_",                                          _exactly("0-9a-f", 34)),
    ("mercado-pago",    "APP_USR-",                                     "[0-9a-f-]{24,80}"),
    ("paddle",          "pdl_live_apikey_ pdl_sdbx_apikey_",            WORD),
    ("plaid",           "access-production- access-sandbox-",           UUID),
    ("shippo",          "shippo_live_ shippo_test_",                    HEX),
    ("shopify",         "shpat_ shpca_ shppa_ shpss_",                  HEX),
    ("square",          "sq0atp- sq0csp-",                              URL_SAFE),
    ("square",          "EAAA",                                         _exactly("A-Za-z0-9_-", 60)),
    ("woocommerce",     "cs_",                                          _exactly("0-9a-f", 40)),
    # Work tools
    ("adobe",           "p8e-",                                         URL_SAFE),
    ("contentful",      "CFPAT-",                                       URL_SAFE),
    ("dropbox",         "sl.",                                          r"(?:u\.)?[A-Za-z0-9_-]{60,4096}"),
    ("figma",           "figd_ figu_",                                  URL_SAFE),
    ("hubspot",         "pat-na1- pat-na2- pat-eu1-",                   URL_SAFE),
    ("linear",          "lin_api_ lin_oauth_",                          ALNUM),
    ("mapbox",          "sk.eyJ",                                       DOTTED),
    ("notion",          "ntn_",                                         ALNUM),
    ("notion",          "secret_",                                      _exactly("A-Za-z0-9", 43)),
    ("postman",         "PMAK- PMAT-",                                  URL_SAFE),
    ("readme",          "rdme_",                                        ALNUM),
    ("wakatime",        "waka_",                                        UUID),
    ("zoho",            "1000.",                                        r"[0-9a-f]{32}\.[0-9a-f]{0,32}"),
    ("typeform",        "tfp_",                                         WORD),
    # Used by many
    ("known",           "known0secret0",                                "[0-9a-f]{24}"),  # see `known`
    ("api-key",         "sk- sk_",                                      LABELLED),
    ("jwt",             "eyJ",                                          r"[\w-]{12,1024}+\.[\w-]{0,65536}+(?:\.[\w-]{1,65536}){0,3}(?<=[\w-]{4})"),
    ("password-hash",   "$2a$ $2b$ $2y$",                               r"\d\d\$[A-Za-z0-9./]{20,53}"),
    ("password-hash",   "$argon2 $6$ $5$ $y$ $apr1$ pbkdf2_sha256$",    r"[\w$./+=,]{24,256}"),
)

# Tokens whose mark is not at their start, and addresses that work as a password.
MARKED = (
    # kind              mark                    pattern
    ("azure",           "Q~",                   r"(?<![\w~])[\w~.-]{3}\dQ~[\w~.-]{11,34}[\w~-]"),
    ("azure",           "JQQJ99",               r"(?<![A-Za-z0-9])[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{1,30}"),
    ("discord",         ".G",                   r"[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{12,40}"),
    ("firebase",        ":APA91",               r"(?<![\w-])[\w-]{8,32}:APA91" + URL_SAFE),
    ("alchemy",         ".alchemy.com/",        r"\.alchemy\.com/(?:nft/)?v\d/(?P<secret>[\w-]{12,64})"),
    ("quicknode",       ".quiknode.pro/",       r"\.quiknode\.pro/(?P<secret>[0-9a-f]{12,64})"),
    ("infura",          ".infura.io/",          r"\.infura\.io/(?:ws/)?v3/(?P<secret>[0-9a-f]{12,32})"),
    ("mailchimp",       "-us",                  r"[0-9a-f]{32}-us\d{1,2}\b"),
    ("new-relic",       "NRAL",                 r"(?<![A-Za-z0-9])[a-z0-9]{32}[A-Fa-f0-9]{4}NRAL"),
    ("telegram",        ":AA",                  r"\d{6,12}:AA[\w-]{12,40}"),
    ("terraform",       ".atlasv1.",            r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{12,128}"),
    ("webhook",         "hooks.slack.com/",     r"hooks\.slack\.com/[a-z]{1,12}/(?:[A-Z0-9]{5,24}/){2,3}(?P<secret>\w{12,64})"),
    ("webhook",         "/api/webhooks/",       r"/api/webhooks/\d{8,24}/(?P<secret>[\w-]{12,128})"),
    ("webhook",         "/IncomingWebhook/",    r"/IncomingWebhook/(?P<secret>[\w/-]{12,256})"),
    ("webhook",         "hooks.zapier.com/",    r"/hooks/catch/\d{1,12}/(?P<secret>\w{5,32})"),
)
# fmt: on

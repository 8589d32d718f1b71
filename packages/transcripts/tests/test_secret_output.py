"""Output that is a secret by its command."""

import pytest

from hardwon_transcripts.calls import finish_shell, start_shell
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.secret_hints import hints_at_secret
from hardwon_transcripts.secret_output import WITHHELD, prints_secret, withhold

PRINTERS = r"""
echo $DB_PASSWORD
echo "key: ${STRIPE_API_KEY}" | cut -c1-30
printf '%s' "$GITHUB_TOKEN" | base64
echo %DB_PASSWORD%
Write-Output $env:API_TOKEN
printenv SECRET_KEY_BASE
docker compose exec api printenv PGPASSWORD
cat /run/secrets/x
sudo /bin/cat /var/run/secrets/kubernetes.io/serviceaccount/token
head -1 secrets/db.txt
tr -d '\n' < config/master.key
cat ~/.pgpass
ssh db1 'cat /run/secrets/x'
bash -lc 'cd infra && terraform output -raw db_password'
terraform output -json
op read op://dev/db/value
op item get db --reveal
kubectl get secret
kubectl -n shop get secret db -o jsonpath='{.data.x}' | base64 -d
aws --profile dev secretsmanager get-secret-value --secret-id db | jq -r .SecretString
aws ssm get-parameter --name /db --with-decryption
az keyvault secret show --name db
gcloud secrets versions access latest --secret db
heroku config:get DATABASE_URL -a shop
vault kv get -field=x secret/db
doppler secrets get DB --plain
pass show work/db
security find-generic-password -s db -w
sops -d values.yaml
gh auth token
git config --global --get github.token
npm config get //registry.test/:_authToken
jq -r .db.password config.json
grep PASSWORD app.ini | cut -d= -f2
python3 -c "import os; print(os.environ['DB_PASSWORD'])"
node -p process.env.API_KEY
echo $(op read op://dev/db/value)
X=$(op read op://dev/db/value); echo "got $X"
"""
OTHERS = r"""
echo $PWD $HOME $MAX_TOKENS $TOKEN_URL
echo "${#API_TOKEN} ${API_TOKEN:+set}"
echo the password is in the vault
echo $API_TOKEN | docker login --password-stdin
echo "$DB_PASSWORD" > db.txt
curl -H "Authorization: $API_TOKEN" localhost
X=$(op read op://dev/db/value); ./run "$X"; echo "ended with $? at $(date)"
printenv PATH
cat src/token.py docs/secrets/README.md
ls /run/secrets
terraform output -raw bucket_name
kubectl get pods
kubectl create secret generic db
git commit -m "use op read and kubectl get secret"
gh pr checks | grep pass | awk '{print $2}'
"""


def ran(command, output="teal", code=0):
    return finish_shell(start_shell(0, "1", "Bash", command, "/app"), output, code)


@pytest.mark.parametrize("command", PRINTERS.strip().split("\n"))
def test_a_command_that_prints_a_secret(command):
    assert prints_secret(ran(command))
    assert hints_at_secret(command), "a hook would not ask"


@pytest.mark.parametrize("command", OTHERS.strip().split("\n"))
def test_a_command_that_only_names_or_uses_one(command):
    assert not prints_secret(ran(command))


@pytest.mark.parametrize(
    ("tool", "category", "path", "prints"),
    [
        ("Read", "read", "/run/secrets/db", True),
        ("Read", "read", "/app/src/secrets/store.py", False),
        ("mcp__aws__get_secret_value", "mcp", "", True),
        ("mcp__aws__list_secrets", "mcp", "", False),
    ],
)
def test_other_tools(tool, category, path, prints):
    call = ToolCall(0, "1", tool, category, paths=(path,), status="ok", output="teal")
    assert prints_secret(call) == prints


@pytest.mark.parametrize(
    ("output", "code", "kept"),
    [
        ("teal", 0, ""),
        ("teal", 1, ""),
        ("teal\nError: no route", 1, "\nError: no route"),
        ("tealcat: b: No such file or directory", 1, "\ncat: b: No such file or directory"),
    ],
)
def test_only_an_error_line_is_kept(output, code, kept):
    assert withhold(ran("cat /run/secrets/a b", output, code)).output == WITHHELD + kept

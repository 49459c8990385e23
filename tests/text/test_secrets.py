import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.text.secrets import mask_credentials, mask_secrets
from tests.pages import read

KEY = "Zx9" + "qW7eR5tY" * 4
# Each is a text around a secret, and the secret. They are put together here, so that no scanner trips.
SECRETS = [
    ("https://bucket.example.com/a.tar?Expires=1&Signature={}", KEY),
    ("https://b.s3.example.com/a?X-Amz-Credential=a%2Fb&X-Amz-Signature={}", "9f" * 32),
    ("https://oapi.example.com/robot/send?access_token={}", "9f" * 32),
    ("Authorization: Bearer {}", KEY),
    ("id {} here", "AKIA" + "Q7W" * 5 + "Z"),
    ("账号是{}，", "LTAI" + "5tQw7eR5tY9uI3oP"),
    ("{}", "xoxb-" + KEY),
    ("加签 {}", "SEC" + "9f" * 32),
    ("aws_secret_access_key = {}", "/xxX+" + KEY),
    ('access_key_secret = "{}"', KEY),
    ("AccessKey Secret: {}", KEY),
    ("AccountName=a;AccountKey={};", KEY + "=="),
    ("-----BEGIN PRIVATE KEY-----\n{0}\n{0}\n-----END PRIVATE KEY-----", KEY),
    (
        '"-----BEGIN RSA PRIVATE KEY-----\\n' + KEY + '\\n{}\\n-----END RSA PRIVATE KEY-----"',
        "Qw9x==",
    ),
    ("postgres://app:{}@db/main", "correcthorse"),
    ("redis://:{}@cache:6379", "p@ss9word"),
    ("password: {}", "correcthorse"),
    ('"db_password": "{}",', "a9(b),c d"),
    ("**Password:** {}", "S3cret99"),
    ("password: `{}`", "S3cret99"),
    ("| password | {} |", "S3cret99"),
    ('os.environ["API_KEY"] = "{}"', KEY),
    ("sshpass -p {} ssh host", "S3cret99"),
    ("DB_PASS={}", "hunter22"),
    ("密码是{}，别外传", "Abc12345"),
    ("login --password {} --host db", "hunter22"),
    ("mysql -u root -p{} main", "hunter22"),
    ("curl -u admin:{} localhost", "hunter22"),
    ("<name>fs.oss.accessKeySecret</name><value>{}</value>", KEY),
    (r"{{\"password\": \"{}\"}}", "S3cret99"),
    (r"{{\\\"token\\\":\\\"{}\\\"}}", KEY),
    ("password:\t{}", "S3cret99"),
    ("password:\xa0{}", "S3cret99"),
    ("\x1b[1mpassword\x1b[0m: \x1b[32m{}\x1b[0m", "S3cret99"),
    (r"token=\033[32m{}\033[0m", KEY),
    ("password:\n  {}\nuser: root", "S3cret99"),
    ("密码：\n\n```\n{}\n```", "S3cret99"),
    ("password={} next", "Xy7(ab)9qW"),
    ("password: {}", "P@ss(w0rd"),
    ("(password: {})", "hunter22"),
    ("账号 root 密码 {} 登录", "Abc12345"),
    ("password＝{}", "S3cret99"),
    ("密码：“{}”", "S3cret99"),
    ("write to {}.", "li.wei@corp.example.org"),
    ("mailto:{}", "li.wei@corp.example.org"),
    ("电话:{}，找小林", "13812345678"),
    ("小林,{},平台组", "13812345678"),
    ("call {}", "+86 138 1234 5678"),
    ("call {}", "(415) 555-0132"),
    ("座机 {}", "010-62345678"),
]


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_secrets_are_masked_and_lines_kept(text, secret):
    masked = mask_secrets(text.format(secret))
    assert secret[-5:] not in masked and secret[:5] not in masked
    assert masked.count("\n") == text.count("\n") and mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        'sha256 = "' + "9f" * 32 + '"',
        "git checkout " + "3a7f" * 10,
        "pip install torch==2.1.0+cu118 pkg@v1.2.3",
        "git clone git@github.com:owner/repo.git",
        "ssh -p 22 root@node1.cluster.local",
        "| password | string | no |",
        "scp model.pb deploy@host.example.com:/data",
        "export TOKEN=$MY_TOKEN password=<your-password> api_key=YOUR_API_KEY",
        "mysql://user:password@localhost:3306/db https://user:${PASSWORD}@host",
        "export SLACK_BOT_TOKEN=xoxb-your-bot-token",
        "access_id = xxxxxx",
        "password: required",
        "password = getpass(prompt) token=read_token() secret=Secret(name) pwd=b64decode(data, True)",
        "password:\n  secretKeyRef:\n    name: db1",
        "Enter password:\nERROR 1045 (28000)",
        "token:\n  https://example.com/v2/token",
        "密码 sha256 加密，密码 123 位，the password base64 encoded",
        '"API_KEY": "OpenAI API key"',
        "shape [3m, 4m] with a[10m]",
        "connect(password=args.password, pwd=/home/work)",
        "docker run --user root:docker -p 8080:80 image",
        "https://example.com/ask/5?spm=5176.8068049",
        'eos_token = tokenizer.eos_token, pad_token="<|endoftext|>"',
        "tried to allocate 17179869184 bytes, limit: 15843721216, InUse 13421772800",
        "at 1709632800123 ms, job 20240305123456, 2024-03-05, ODPS-0130071",
    ],
)
def test_checksums_placeholders_and_sizes_are_left_alone(text):
    assert mask_secrets(text) == text


def test_a_contact_stays_in_a_manual_and_in_a_maintainers_reply_but_not_in_an_askers_words():
    advice = "请向 quota@corp.example.org 发送邮件申请配额。"
    assert mask_credentials(advice) == advice
    assert advice in read(f"# 手册\n\n## 申请配额\n\n{advice}")[0].text
    asked = "#1 | kim | OP\n配额不够怎么办？我的邮箱 kim@corp.example.org"
    posts = (
        f"#2 | bob\n私聊我 13812345678\n\n#3 | ada | Maintainer\n{advice}抄送 kim@corp.example.org"
    )
    other, maintainers = read(f"配额不够\n\n{asked}\n\n{posts}")
    assert maintainers.text == f"{advice}抄送 [masked]"
    assert "kim@" not in maintainers.question and "13812345678" not in other.text


@given(
    st.lists(st.sampled_from([text.format(secret) for text, secret in SECRETS] + ["\n", "文字 "]))
)
def test_masking_keeps_every_line_where_it_was(pieces):
    text = " ".join(pieces)
    assert mask_secrets(text).count("\n") == text.count("\n")

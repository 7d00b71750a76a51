import pytest
from homes import files_holding

from soulkeep.nlp.secrets import MASK, mask_secrets

SEED = "legal winner thank year wave sausage worth useful legal winner thank yellow"
HEX = "9f86d081884c7d659a2feaa0c55ad015"
SECRETS = [
    ("DB_PASSWORD={}", "correcthorse"),
    ("export SMTP_PASS='{}'", "two words"),
    ("Server=db;Uid=sa;Pwd={};Database=shop", "Tr0ub4dor"),
    ("AccountName=shop;AccountKey={};EndpointSuffix=core", "Zm9vYmFy" * 11),
    ("mysqldump --password {} shop", "swordfish"),
    ("mysql -u root -p{} shop", "hunter2"),
    ("curl -s -u admin:{} https://example.com", "opensesame"),
    ("the signing key is {}", HEX),
    ("use this key for the webhook {}", HEX * 2),
    ("import {}", f"0x{HEX * 2}"),
    ("my card is {} exp 04/27", "4111 1111 1111 1111"),
    ("amex {}.", "378282246310005"),
    ("here it is: {}", SEED),
    ("密钥：“{}”", "abcDEFghi123"),
    ("我的密码是{}，别告诉别人", "woaini1314"),
    ('{{"password": "{}"}}', "letmein"),
    ("the wifi password is {}.", "Sunfl0wer"),
    ("my password for the bank is {}", "p@ssword"),
    ("postgres://app:{}@db/shop", "s3cret"),
    ("Authorization: Bearer {}", "abc123def456ghi"),
    ("id {} here", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("mailchimp {}", HEX + "-us12"),
]
HARMLESS = [
    "boarding pass: LH1234",
    "max_token=100000",
    "max_tokens: 4096, token: string",
    "the password is wrong",
    "password = get_password(user)",
    "connect(password=password, token=self.token)",
    "API_KEY=$OPENAI_API_KEY and PASSWORD=<yours>",
    "PWD=/home/ana/shop",
    f"commit {HEX}12345678 fixed the key handling",
    f"the key file has sha256 {HEX * 2}",
    "order 4111 1111 1111 1112, at 1700000000000",
    "the secret is patience",
    "use --password to set it",
    "please check that the tests still pass and then push the branch when you are quite ready for review",
    "密码是什么？",
]


@pytest.mark.parametrize(("around", "secret"), SECRETS)
def test_a_credential_is_masked(around, secret):
    masked = mask_secrets(around.format(secret))
    assert masked == around.format(MASK) == mask_secrets(masked)


@pytest.mark.parametrize("text", HARMLESS)
def test_other_text_is_not(text):
    assert mask_secrets(text) == text


def test_none_reaches_the_store(run, plain_file, scratch_home):
    run("learn", plain_file(*(around.format(secret) for around, secret in SECRETS)))
    assert [secret for _, secret in SECRETS if files_holding(scratch_home / "soul", secret)] == []

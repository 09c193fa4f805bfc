import hashlib

import pytest

from agentrun.ledger.chain import BrokenChain, Ledger


@pytest.fixture
def ledger():
    ledger = Ledger()
    for text in ("雨", "hail", "calm"):
        ledger.append("belief", text=text, value=0.10)
    return ledger


def test_the_stored_form_is_fixed(ledger):
    first = '{"prev":"' + "0" * 64 + '","seq":0,"text":"雨","type":"belief","v":1,"value":0.1}'
    assert ledger.entries[0].text == first
    assert ledger.entries[1]["prev"] == hashlib.sha256(first.encode()).hexdigest()


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (lambda t: [t[0], t[1].replace("hail", "rain"), t[2]], "entry 2 does not follow"),
        (lambda t: [t[0], t[1], t[2].replace("calm", "gale")], "ends in another hash"),
        (lambda t: t[:2], "ends in another hash"),
        (lambda t: [t[0], t[2]], "entry 1 is missing"),
        (lambda t: [t[0], "[]", t[2]], "not a ledger entry"),
    ],
)
def test_any_change_is_found(ledger, tamper, cause):
    texts = [entry.text for entry in ledger.entries]
    assert len(Ledger.read(texts, ledger.head).entries) == 3
    with pytest.raises(BrokenChain, match=cause):
        Ledger.read(tamper(texts), ledger.head)

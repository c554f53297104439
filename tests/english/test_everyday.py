import subprocess
import sys

import pytest
from helpers import check


@pytest.mark.parametrize(
    "markup",
    [
        "[President Barack Obama]1 received the Serve America Act after Congress's vote. [He]1 "
        "signed [the bill]2 last Thursday. [The president]1 said [it]2 would greatly increase "
        "service opportunities for the American people.",
        '"[I]1 sent [you]2 the map," [Owen]1 told [Petra]2. "[I]2 lost it," [Petra]2 said.',
        "[Noor]1: [I]1 booked the room.\n[Felix]2: Did [you]1 invite [me]2?",
        "[Rosa]1 dropped [the vase]2. [It]3 was snowing outside.",
        "[[Hugo]1 and [Clara]2]3 bought a boat. [They]3 sail on Sundays, and [she]2 steers.",
        "[A passenger]1 forgot [their]1 ticket.",
        "[Mr. Brandt]1 cooked while [Mrs. Brandt]2 read. Then [he]1 called [her]2.",
        "[Paul Reyes Sr.]1 built the mill, and [Paul Reyes Jr.]2 sold it.",
        "[The Coastal Rescue Service (CRS)]1 needs boats. Donors have helped [the CRS]1 before.",
        '[Norvik Tools Ltd (the "Seller")]1 and [Ida Marsh]2 agree. [The Seller]1 shall deliver.',
        "When [he]1 reached the station, [Victor Hale]1 bought a ticket.",
        "[Iris]1 cut [herself]1, so [Dana]2 bandaged [her]1.",
        "[The upper gate]1 is shut. Use [the lower gate]2 until [the upper gate]1 reopens.",
        "[priya]1 said [she]1 will bring [the cake]2 if [it]2 is ready",
        "[Gwen\nPrice]1 mended the\nfence, and then [she]1\n   went home.",
        "# Team\n\n- **[Alan Webb]1** leads sales. [He]1 joined in May.",
        "Dear [Ms. Varga]1,\n\n[I]2 got [your]1 parcel.\n\nKind regards,\n[Teo]2",
        "Hi [Bea]1,\n\nCan [you]1 call [me]2 later? [I]2 am at home.\n\nThanks,\n[Marlon]2",
        "Mira ordered [a desk]1. [It]2 turned out that the shop had closed.",
        "[Lisbon]1 is hilly. [The city]1 has trams.",
    ],
)
def test_everyday_sentences(nlp, markup):
    check(nlp, markup)


def test_a_plural_knows_its_members(nlp):
    for text in ("Hugo and Clara met. They talked.", "Hugo met Clara. They said they were well."):
        doc = nlp(text)
        they = next(token for token in doc if token.text == "They")
        assert [member.text for member in they._.coref_chain.members] == ["Hugo", "Clara"]


def test_the_user_cases(data):
    folder = data.parent / "cases"
    if not folder.is_dir():
        pytest.skip("needs the user cases, in a folder `cases` beside the corpora")
    command = [sys.executable, folder / "check_cases.py", folder / "user_cases.jsonl"]
    report = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert int(report.splitlines()[-1].split()[0]) >= 34, report


@pytest.mark.parametrize("name", ["Hargrove", "Okoro"])
def test_a_group_never_shares_a_chain_with_he_or_she(nlp, name):
    doc = nlp(f"Pemberton was greeted by the crowd. {name} said that she had done well.")
    crowd, she = doc[5], doc[10]
    assert she._.coref_chain is not None and she._.coref_chain != crowd._.coref_chain


def test_spaced_initials_do_not_pass_for_a_person(nlp):
    check(
        nlp,
        "[The Rev. James Flynn]1, aged sixty-five years. R. I. P. The card said [he]1 was dead.",
    )

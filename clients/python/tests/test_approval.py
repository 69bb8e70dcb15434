from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from modegate import ApprovalRequiredError, DeniedError, Verdict
from sidecar import edit, modegate, pending_requests, until

ASKED = edit("CHANGELOG.md")


@contextmanager
def person(*answers):
    """Gives each answer to the next request that is pending."""

    def answer_each():
        for command, *flags in answers:
            assert modegate(command, until(pending_requests)[0], *flags).returncode == 0

    with ThreadPoolExecutor() as pool:
        answering = pool.submit(answer_each)
        yield
        answering.result()


def test_request_can_be_approved_for_one_retry(start):
    client = start()
    with pytest.raises(ApprovalRequiredError) as caught:
        client.authorize(**ASKED, request_approval=True)
    modegate("approve", caught.value.approval_id)
    assert client.authorize(**ASKED).approval_id == caught.value.approval_id
    with pytest.raises(ApprovalRequiredError):
        client.authorize(**ASKED)
    assert pending_requests() == []


def test_wait_ends_with_the_persons_answer(start):
    client = start(wait_for_approval=60)
    with person(["approve"]):
        assert client.authorize(**ASKED).verdict == Verdict.VERDICT_ALLOW
    with person(["reject", "--reason", "Not today."]), pytest.raises(DeniedError, match="Not today"):
        client.authorize(**ASKED)


def test_wait_for_several_calls_spends_each_approval_once(start, records):
    with person(["approve"], ["approve"]):
        start(wait_for_approval=60).authorize_all([ASKED, edit("a.md"), edit("docs/CHANGELOG.md")])
    assert [record.get("verdict") for record in records()].count("allow") == 3


def test_time_out_refuses_and_leaves_one_record_and_the_request(start, records):
    with pytest.raises(ApprovalRequiredError) as caught:
        start(wait_for_approval=0.6).authorize(**ASKED)
    assert pending_requests() == [caught.value.approval_id]
    assert len(records()) == 1


def test_callbacks_outcome_is_logged(start, records):
    outcomes = iter([True, False])
    client = start(approve=lambda *_: next(outcomes))
    client.authorize(**ASKED)
    with pytest.raises(ApprovalRequiredError):
        client.authorize(**ASKED)
    assert [record.get("callback_outcome") for record in records()] == [None, "approved", None, "rejected"]


@pytest.mark.parametrize("target", ["src/main.rs", "AGENTS.md"])
def test_callback_approves_only_what_it_was_shown(start, workspace, target):
    (workspace / "CHANGELOG.md").touch()
    (workspace / target).touch()
    (workspace / "link.md").symlink_to("CHANGELOG.md")

    def approve_while_the_link_moves(*_):
        (workspace / "link.md").unlink()
        (workspace / "link.md").symlink_to(target)
        return True

    with pytest.raises(DeniedError, match=target):
        start(approve=approve_while_the_link_moves).authorize(**edit("link.md"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"wait_for_approval": -1}, "0 or more"), ({"wait_for_approval": 1, "approve": print}, "not both")],
)
def test_options_that_cannot_work_are_refused(connect, options, cause):
    with pytest.raises(ValueError, match=cause):
        connect(**options)

"""Each test runs on both clients."""

import asyncio
import json
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from google.protobuf.json_format import MessageToDict

from blocking import Blocking
from modegate import (
    ApprovalRequiredError,
    AsyncClient,
    AuthorizeResponse,
    Client,
    DeniedError,
    FileRestrictionError,
    ModeError,
    Reason,
    UnavailableError,
    Verdict,
)
from modegate.v1 import authorization_pb2, authorization_pb2_grpc
from sidecar import edit, serving

ALLOW, ASK, DENY = Verdict.VERDICT_ALLOW, Verdict.VERDICT_ASK, Verdict.VERDICT_DENY


def assert_every_method_is_unavailable(client):
    for method in [client.authorize, client.decide]:
        with pytest.raises(UnavailableError, match="gave no answer"):
            method(**edit("a.md"))
    for method in [client.authorize_all, client.decide_batch, client.decide_stream]:
        with pytest.raises(UnavailableError, match="gave no answer"):
            method([edit("a.md")])


def test_allowed_call_returns(sidecar, workspace, connect):
    assert connect().authorize(**edit(Path("a.md")), workspace=workspace).verdict == ALLOW


def test_restricted_file_raises_its_details(sidecar, connect):
    with pytest.raises(FileRestrictionError, match=r"src/main\.rs") as caught:
        connect().authorize(mode="docs", tool="apply_diff", arguments={"path": Path("main.rs")}, cwd="src")
    error = caught.value
    details = (error.mode, error.pattern, error.description, error.path, error.tool)
    assert details == ("Docs Writer", r"\.md$", "Markdown only", "src/main.rs", "apply_diff")


def test_other_denials_carry_their_reason(sidecar, connect):
    with pytest.raises(DeniedError) as caught:
        connect().authorize(**edit("a.md"), within=["reviewer"])
    assert caught.value.response.reason == Reason.REASON_GROUP_NOT_GRANTED


def test_answers_and_errors_have_every_finding_by_name(sidecar, connect):
    call = {
        "mode": "docs",
        "tool": "execute_command",
        "arguments": {"command": "touch CHANGELOG.md src/a.rs"},
    }
    with pytest.raises(DeniedError) as caught:
        connect().authorize(**call)
    assert [f"{each.verdict} {each.reason} {each.path}" for each in caught.value.findings] == [
        "VERDICT_DENY REASON_FILE_RESTRICTION src/a.rs",
        "VERDICT_ASK REASON_GROUP_RULE CHANGELOG.md",
    ]
    answer = connect().decide(**call)
    assert answer.findings == caught.value.findings
    assert (str(answer.verdict), repr(answer.reason)) == ("VERDICT_DENY", "REASON_FILE_RESTRICTION")


def test_answer_still_works_as_the_generated_message(sidecar, connect):
    answer = connect().decide(**edit("a.rs"))
    assert Verdict.Name(answer.verdict) == "VERDICT_DENY"
    assert (json.dumps(answer.verdict), f"{answer.verdict:d}") == ("3", "3")
    assert answer.HasField("file_restriction") and answer.rule.line > 0
    assert MessageToDict(answer)["reason"] == "REASON_FILE_RESTRICTION"
    assert pickle.loads(pickle.dumps(answer)) == AuthorizeResponse.FromString(answer.SerializeToString())


@pytest.mark.parametrize("approve", [None, lambda *_: False, lambda *_: "no"])
def test_ask_is_a_denial_unless_approved(sidecar, connect, approve):
    with pytest.raises(ApprovalRequiredError):
        connect(approve=approve).authorize(**edit("CHANGELOG.md"))


def test_approval_covers_ask_and_never_deny(sidecar, connect):
    asked = []
    client = connect(approve=lambda call, _: asked.append(call["path"]) or True)
    assert client.authorize(**edit("CHANGELOG.md")).verdict == ASK
    with pytest.raises(FileRestrictionError):
        client.authorize_all([edit("CHANGELOG.md"), edit("src/main.rs")])
    assert asked == ["CHANGELOG.md"]


def test_async_approval_is_awaited(sidecar):
    async def approve(call, _):
        return call["path"] == "CHANGELOG.md"

    async def run():
        async with AsyncClient(approve=approve) as client:
            await client.authorize(**edit("CHANGELOG.md"))
            await client.authorize(**edit("AGENTS.md"))

    with pytest.raises(ApprovalRequiredError, match="AGENTS"):
        asyncio.run(run())


def test_batch_and_stream_answer_in_order(sidecar, connect):
    calls = [edit("a.md"), edit("a.rs"), edit("CHANGELOG.md")] * 100
    for method in [connect().decide_batch, connect().decide_stream]:
        assert [response.verdict for response in method(calls)] == [ALLOW, DENY, ASK] * 100
        assert method([]) == []


def test_full_batch_of_long_denials_fits(sidecar, connect):
    assert len(connect(timeout=60).decide_batch([edit("folder/" * 40 + "a.rs")] * 10_000)) == 10_000


def test_idle_stream_does_not_time_out(sidecar):
    def calls():
        yield edit("a.md")
        time.sleep(2.5)
        yield edit("a.rs")

    with Client(timeout=1) as client:
        assert [response.verdict for response in client.decide_stream(calls())] == [ALLOW, DENY]


def test_stream_raises_the_callers_own_error(sidecar, connect):
    with pytest.raises(ValueError, match="colour"):
        connect().decide_stream([edit("a.md"), {**edit("a.md"), "colour": "red"}])


def test_missing_sidecar_denies(connect):
    assert_every_method_is_unavailable(connect())


def test_hung_sidecar_denies(sidecar, connect):
    sidecar.send_signal(signal.SIGSTOP)
    assert_every_method_is_unavailable(connect(timeout=0.1))


def test_client_outlives_a_restart(workspace, connect):
    client = connect()
    for _ in range(2):
        with serving(workspace):
            assert client.decide(**edit("a.md")).verdict == ALLOW


def test_mode_service(sidecar, connect):
    client = connect()
    modes = Blocking(client.client.modes, client.runner)
    assert {"docs", "code"} <= {mode.slug for mode in modes.list().modes}
    assert "read_file" in modes.get("reviewer").mode.tools
    assert modes.prompt("docs").prompt.startswith("You write documentation.")
    modes.set_model("docs", "small")
    assert modes.model("docs").model == "small"
    with pytest.raises(ModeError, match="nobody") as caught:
        modes.get("nobody")
    assert caught.value.code == grpc.StatusCode.NOT_FOUND


class FaultySidecar(authorization_pb2_grpc.AuthorizationServiceServicer):
    def Authorize(self, request, _):
        return AuthorizeResponse(verdict=int(request.path))

    def AuthorizeBatch(self, *_):
        return authorization_pb2.AuthorizeBatchResponse()

    def AuthorizeStream(self, requests, _):
        list(requests)
        return iter([])


def test_unknown_verdicts_and_missing_answers_deny(home, connect):
    server = grpc.server(ThreadPoolExecutor())
    authorization_pb2_grpc.add_AuthorizationServiceServicer_to_server(FaultySidecar(), server)
    server.add_insecure_port(f"unix:{home}/faulty.sock")
    server.start()
    client = connect(server=f"unix:{home}/faulty.sock", approve=lambda *_: True)
    for verdict in ["0", "9"]:
        assert client.decide(**edit(verdict)).verdict == DENY
        with pytest.raises(DeniedError, match="unknown"):
            client.authorize(**edit(verdict))
    for method in [client.authorize_all, client.decide_stream]:
        with pytest.raises(UnavailableError):
            method([edit("a.md")])
    server.stop(None)

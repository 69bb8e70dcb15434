import asyncio
import os
from subprocess import TimeoutExpired

import pytest

from modegate import ApprovalRequiredError, AsyncClient, DeniedError, FileRestrictionError
from sidecar import covert_write, modegate, until

pytestmark = pytest.mark.usefixtures("confining")


def test_command_can_change_only_what_its_mode_may(start, workspace, records, monkeypatch):
    client = start()
    monkeypatch.setenv("MODEGATE_SHADOW", "true")
    assert client.run(covert_write("guide.md"), mode="docs", workspace=workspace, cwd="docs").returncode == 0
    assert (workspace / "docs/guide.md").read_text() == "changed"
    result = client.run(covert_write("src/main.rs"), mode="docs")
    assert result.returncode == 1 and "modegate: " in result.stderr
    assert (workspace / "src/main.rs").read_text() == "original"
    assert records()[-1]["verdict"] == "deny"
    with pytest.raises(FileRestrictionError):
        client.run("touch src/main.rs", mode="docs")
    with pytest.raises(DeniedError, match="nobody"):
        client.run("true", mode="nobody", fall_back_on_text=True)


def test_ceiling_within_and_agent_type_hold_too(start, home, workspace):
    ceiling = home / "ceiling.yaml"
    ceiling.write_text("customModes: [{slug: docs, name: D, roleDefinition: D, groups: [read, command]}]")
    for client, context in [
        (start("--ceiling", ceiling), {}),
        (start(), {"within": ["tester"]}),
        (start(), {"agent_type": "tester"}),
    ]:
        assert "modegate: " in client.run(covert_write("docs/guide.md"), mode="docs", **context).stderr
    assert (workspace / "docs/guide.md").read_text() == "original"


def test_command_gets_what_was_approved_and_no_more(start, workspace):
    command = f"printf new >> CHANGELOG.md; {covert_write('src/main.rs')}"
    with pytest.raises(ApprovalRequiredError) as caught:
        start(approve=lambda *_: False).run(command, mode="docs", request_approval=True)
    modegate("approve", caught.value.approval_id)
    start().run(command, mode="docs")
    start(approve=lambda *_: True).run(command, mode="docs")
    assert (workspace / "CHANGELOG.md").read_text() == "newnew"
    assert (workspace / "src/main.rs").read_text() == "original"


def test_without_confinement_a_command_runs_only_if_its_text_may_be_judged(sidecar, workspace, connect):
    client = connect(binary="/nowhere/modegate")
    with pytest.raises(FileNotFoundError, match="cannot find the program"):
        client.run(covert_write("src/main.rs"), mode="docs")
    with pytest.raises(ApprovalRequiredError):
        client.run(covert_write("src/main.rs"), mode="docs", fall_back_on_text=True)
    assert client.run("cat src/main.rs", mode="docs", fall_back_on_text=True).stdout == "original"


def test_fall_back_is_not_taken_where_the_kernel_confines(start):
    assert (
        "modegate: " in start().run(covert_write("src/main.rs"), mode="docs", fall_back_on_text=True).stderr
    )


def test_command_runs_by_no_other_policy_than_judged_it(start, workspace):
    launch = start().prepare(covert_write("src/main.rs"), mode="docs")
    (workspace / ".roomodes").write_text(
        "customModes: [{slug: docs, name: D, roleDefinition: D, groups: [read, edit, command]}]"
    )
    assert modegate(*launch.args[1:]).returncode == 125


def test_output_is_bounded_in_time_and_size(start):
    client = start()
    for command in ["yes", "exec sleep 600 >&- 2>&-"]:
        with pytest.raises(TimeoutExpired):
            client.run(command, mode="docs", timeout=0.2)
    output = client.run("yes | head -c 40000000", mode="docs").stdout
    assert len(output) < 20_000_000 and output.endswith("dropped]\n")


def test_cancelling_kills_the_command(workspace):
    note = workspace / "pid.md"

    async def cancel():
        async with await AsyncClient.start(workspace) as client:
            running = asyncio.create_task(client.run("echo $$ > pid.md; exec sleep 600", mode="docs"))
            await asyncio.to_thread(until, lambda: note.exists() and note.read_text())
            running.cancel()
            await asyncio.wait([running])

    asyncio.run(cancel())
    until(lambda: not os.path.exists(f"/proc/{note.read_text().strip()}/cwd"))

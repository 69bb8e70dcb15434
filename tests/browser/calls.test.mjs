import assert from "node:assert/strict";
import fs from "node:fs";
import { MODES, follow, press, sees } from "./rig.mjs";
import { field, scenario } from "./scenario.mjs";

scenario("Try shows each finding and its rule, and leaves no trace", async (page, project) => {
  await follow(page, "Try");
  await field(page, "mode").selectOption("implementer");
  await field(page, "text").fill("src/main.ts");
  await sees(page, "No rule objects");
  await page.getByLabel("Run a command").check();
  await field(page, "text").fill("touch README.md && git push");
  await sees(page, "modegate.yaml:18");
  const findings = await page.locator(".findings > li").allInnerTexts();
  assert.equal(findings.length, 2);
  assert.match(findings[0], /deny[^]*modegate\.yaml:17[^]*README\.md[^]*- \[edit, \{fileRegex/);
  assert.match(findings[1], /ask[^]*git push/);
  assert.equal(project.modegate(["approvals", "--json"]).trim(), "[]");
  assert.ok(!fs.existsSync(project.log));
});

scenario(
  "Activity shows decisions as they arrive, filtered, with the report",
  async (page, project) => {
    await follow(page, "Activity");
    await sees(page, "No decisions yet");
    project.edit("docs", "docs/guide.md");
    project.edit("docs", "src/main.ts");
    project.command("implementer", "npm publish");
    const rows = page.locator(".decisions tbody tr");
    const becomes = async (count, text) => {
      await page.waitForFunction(
        (count) => document.querySelectorAll(".decisions tbody tr").length === count,
        count,
      );
      await sees(rows.first(), text);
    };
    await becomes(3, "npm publish");
    await field(page, "verdict").selectOption("deny");
    await becomes(2, "npm publish");
    await field(page, "mode").fill("docs");
    await becomes(1, "src/main.ts");
    await field(page, "text").fill("guide");
    await sees(page, "No decision matches");
    await sees(page.locator(".totals"), /^3$/);
    await sees(page, "modegate modes set docs");
    await page.locator(".chart rect.deny").first().waitFor();
  },
);

scenario(
  "requests arrive, and are approved once, for a time, or rejected",
  async (page, project) => {
    const push = () => project.command("implementer", "git push");
    await follow(page, "Approvals");
    await sees(page, "Nothing is waiting");
    push();
    await page.getByLabel("1 waiting").waitFor();
    await press(page, "Approve once");
    await sees(page, "is approved once");
    assert.deepEqual([push().verdict, push().verdict], ["allow", "ask"]);

    await press(page, "Approve for");
    await sees(page, "is approved for a time");
    assert.deepEqual([push().verdict, push().verdict], ["allow", "allow"]);
    await press(page, "Take back");
    await sees(page, "is rejected");
    assert.equal(push().verdict, "deny");

    project.edit("implementer", "src/auth/login.ts");
    await page.getByLabel("Reason").fill("Not today.");
    project.command("implementer", "git push origin");
    await page.locator(".request").nth(1).waitFor();
    // The new request has taken neither the focus nor the text.
    await page.keyboard.press("Enter");
    await sees(page, ": Not today.");
    assert.match(project.edit("implementer", "src/auth/login.ts").message, /Not today\./);
    assert.match(project.read(project.log), /"event":"approved".*"by":"dev","via":"console"/);
  },
);

scenario("a stray click does not answer the next request", async (page, project) => {
  const first = project.command("implementer", "git push").approval_id;
  project.command("implementer", "git push origin");
  await follow(page, "Approvals");
  await page.locator(".request").nth(1).waitFor();
  // Both checks run in the page, so that they do not depend on how busy the machine is.
  const isSecondClickTaken = await page
    .getByRole("button", { name: "Approve once" })
    .first()
    .evaluate((button) =>
      button.dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true, cancelable: true })),
    );
  assert.equal(isSecondClickTaken, false);

  await page.evaluate(() => {
    const list = document.querySelector("main [data-live]");
    new MutationObserver(() => {
      document.title = getComputedStyle(list.querySelector("button")).pointerEvents;
    }).observe(list, { childList: true });
  });
  project.modegate(["reject", first]);
  await sees(page, "Answered");
  assert.equal(await page.title(), "none");
});

scenario("always allow leads to a change of policy with its diff", async (page, project) => {
  project.command("implementer", "git push");
  await follow(page, "Approvals");
  await press(page, "Always allow…");
  assert.match(
    await page.locator(".diff tbody").innerText(),
    /implementer\s+wider\s+command\s+ask → allow/,
  );
  assert.equal(project.read("modegate.yaml"), MODES);
  await press(page, "Save");
  await sees(page, "Nothing is waiting");
  const answer = project.command("implementer", "git push");
  assert.deepEqual([answer.verdict, answer.approval_id], ["allow", undefined]);
  assert.equal(project.command("implementer", "npm publish").verdict, "deny");
});

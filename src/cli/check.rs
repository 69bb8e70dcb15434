//! `modegate check`.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use super::{COULD_NOT, Outcome, flags::GateFlags, tell};
use crate::call::{Call, JsonCall, MAX_REQUEST_BYTES};
use crate::client::Gate;
use crate::decision::{Answer, Finding, Reason, Verdict};
use crate::input::{Lines, TooLong};
use crate::text::Plain;

const EXAMPLES: &str = r#"Exit status: 0 allowed, 1 not allowed, 2 could not decide. With --jsonl, the worst of any line.

Examples:
  modegate check --mode architect --tool write_to_file src/main.rs
  modegate check --mode code --tool execute_command --arguments '{"command": "cat .env"}'
  echo '{"mode": "ask", "tool": "read_file", "path": "a.md"}' | modegate check --jsonl"#;

/// Lines that have already arrived are decided together, up to this many.
const RUN_LINES: usize = 256;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Check {
    /// The mode's slug; with --jsonl, for lines that name none
    #[arg(long, env = "MODEGATE_MODE", required_unless_present = "jsonl")]
    mode: Option<String>,
    /// The tool's name, such as write_to_file
    #[arg(long, required_unless_present = "jsonl", conflicts_with = "jsonl")]
    tool: Option<String>,
    /// Files that the tool acts on, relative to the workspace; the strictest verdict is given
    #[arg(value_name = "PATH", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    paths: Vec<String>,
    /// The tool's own arguments, such as a command or a URL
    #[arg(long, value_name = "JSON", default_value = "", hide_default_value = true)]
    arguments: String,
    /// The base of relative paths [default: the workspace's root]
    #[arg(long, value_name = "DIR", default_value = "", hide_default_value = true)]
    cwd: String,
    /// Whose tool names these are [default: roo]
    #[arg(long, default_value = "", hide_default_value = true)]
    runtime: String,
    /// A further mode that must allow the call; repeatable
    #[arg(long, value_name = "MODE")]
    within: Vec<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Read one JSON call a line from stdin, and print one JSON answer a line
    #[arg(long, conflicts_with_all = ["paths", "arguments", "cwd", "runtime", "within"])]
    jsonl: bool,
    #[command(flatten)]
    gate: GateFlags,
}

impl Check {
    pub fn run(self) -> Outcome {
        let gate = self.gate.gate()?;
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        let status = if self.jsonl {
            self.answer_lines(&gate, &mut out)?
        } else {
            self.answer_one(&gate, &mut out)?
        };
        out.flush()?;
        Ok(ExitCode::from(status))
    }

    fn answer_one(&self, gate: &Gate, out: &mut impl Write) -> io::Result<u8> {
        let ask = |path: &str| {
            let call = Call::new(
                self.mode.as_deref().unwrap_or_default(),
                self.tool.as_deref().unwrap_or_default(),
                path,
            );
            gate.authorize(&Call {
                arguments: &self.arguments,
                cwd: &self.cwd,
                runtime: &self.runtime,
                within: &self.within,
                ..call
            })
        };
        let combine = |first: Answer, second: Answer| Answer {
            decision: first.decision.and(second.decision),
            ..second
        };
        let answer =
            self.paths.iter().map(|path| ask(path)).reduce(combine).unwrap_or_else(|| ask(""));
        if self.json { write_json(&answer, out) } else { write_text(&answer, out) }?;
        Ok(status(&answer))
    }

    fn answer_lines(&self, gate: &Gate, out: &mut impl Write) -> io::Result<u8> {
        let (mut lines, mut worst) = (Lines::new(io::stdin(), MAX_REQUEST_BYTES), 0);
        let mut run = Vec::new();
        while let Some(line) = lines.next()? {
            run.push(line.map(<[u8]>::to_vec));
            // A caller that waits for an answer has sent no further line.
            if run.len() < RUN_LINES && lines.has_more() {
                continue;
            }
            for answer in self.answer_run(gate, &std::mem::take(&mut run)) {
                write_json(&answer, out)?;
                worst = worst.max(status(&answer));
            }
            out.flush()?;
        }
        Ok(worst)
    }

    fn answer_run(&self, gate: &Gate, lines: &[Result<Vec<u8>, TooLong>]) -> Vec<Answer> {
        let parsed: Vec<_> = lines.iter().map(parse).collect();
        let calls = parsed.iter().flatten().map(JsonCall::as_call).map(|call| Call {
            mode: self.mode.as_deref().filter(|_| call.mode.is_empty()).unwrap_or(call.mode),
            ..call
        });
        let mut answers = gate.authorize_all(&calls.collect::<Vec<_>>()).into_iter();
        let mut next =
            || answers.next().unwrap_or_else(|| Finding::invalid_call("it got no answer").into());
        parsed.into_iter().map(|call| call.map_or_else(Answer::from, |_| next())).collect()
    }
}

fn parse(line: &Result<Vec<u8>, TooLong>) -> Result<JsonCall<'_>, Box<Finding>> {
    let limit = MAX_REQUEST_BYTES >> 20;
    let line = line.as_ref().map_err(|TooLong| {
        Finding::invalid_call(format_args!("the line is past the limit of {limit} MiB"))
    })?;
    JsonCall::parse(line).map_err(|cause| Finding::invalid_call(Plain(&cause.to_string())))
}

fn write_json(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, answer)?;
    out.write_all(b"\n")
}

fn write_text(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    if answer.stale {
        tell("modegate: the policy files are faulty, so the last good policy decided");
    }
    let Some(strictest) = answer.decision.strictest() else { return writeln!(out, "allow") };
    writeln!(out, "{} ({})", strictest.verdict, strictest.reason)?;
    for line in answer.message().lines() {
        writeln!(out, "{}", Plain(line))?;
    }
    let mut rules = Vec::new();
    for rule in answer.decision.shown_findings().iter().filter_map(|finding| finding.rule.as_ref())
    {
        if !rules.contains(&rule) {
            rules.push(rule);
            writeln!(out, "Rule: {}:{}", Plain(&rule.file), rule.line)?;
        }
    }
    Ok(())
}

fn status(answer: &Answer) -> u8 {
    match (answer.verdict(), answer.reason()) {
        (Verdict::Allow, _) => 0,
        (_, Reason::InvalidPolicy) => COULD_NOT,
        _ => 1,
    }
}

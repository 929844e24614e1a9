//! The `orderflake` command, with a home folder of its own.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::basics::eventually;

pub const TWENTY_DIGITS: &str = "-t {date:%y%m%d}{buyer:last2}{serial}{check} -z Asia/Shanghai \
                                 --workers 100 --per-second 10000";

pub struct Home(pub TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orderflake"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command.env_clear().env("HOME", self.0.path());
        command
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Run {
        self.write("input", input);
        Run::of(self.command(arguments).stdin(File::open(self.0.path().join("input")).unwrap()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    /// The output of a run that went well and had nothing to complain of.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""));
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, code: i32, wording: &str) -> Self {
        assert!(self.code == code && self.stderr.contains(wording), "{self:?}");
        self
    }

    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// `orderflake new` in the background. It is killed when dropped.
pub struct Issuer {
    pub child: Child,
    home: Home,
}

impl Issuer {
    pub fn start(arguments: &str) -> Self {
        let home = Home::new();
        let file = |name| File::create(home.0.path().join(name)).unwrap();
        let mut command = home.command(&format!("new {arguments}"));
        Self { child: command.stdout(file("out")).stderr(file("log")).spawn().unwrap(), home }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.0.path().join("log")).unwrap()
    }

    /// Waits until it prints something more.
    #[track_caller]
    pub fn wait_for_more(&mut self) {
        let out = self.home.0.path().join("out");
        let size = || fs::metadata(&out).unwrap().len();
        let before = size();
        eventually(|| {
            assert!(self.child.try_wait().unwrap().is_none(), "{}", self.log());
            (size() > before).then_some(())
        });
    }

    /// Every whole line printed before `kill -9`.
    pub fn kill(mut self) -> Vec<String> {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        let out = fs::read_to_string(self.home.0.path().join("out")).unwrap();
        out.split_inclusive('\n').filter_map(|line| Some(line.strip_suffix('\n')?.into())).collect()
    }
}

impl Drop for Issuer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

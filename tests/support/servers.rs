//! Throw-away servers on free loopback ports. Each is stopped when it is dropped.

#![allow(dead_code, reason = "each test program uses its own share")]

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use crate::basics::eventually;

/// Every server's password, which no message may show.
pub const PASSWORD: &str = "hunter2";

/// [`PASSWORD`] hashed in 2 rounds. The usual 4,096 take a debug build seconds on a busy machine.
const SCRAM_SECRET: &str = "SCRAM-SHA-256$2:b3JkZXJmbGFrZSB0ZXN0cw==$\
    VsoTsDiV+BgxeQ1fZ2rExa6qeVQ7hnUJ2dy02uIxawM=:DQ4uG6/4eWTWsq9bBB9YqlMXRoBCQxh/E2Jz0wXnUkY=";

/// PostgreSQL and PgBouncer refuse to run as root.
const NOBODY: u32 = 65_534;

pub struct Server {
    pub url: String,
    pub port: u16,
    folder: TempDir,
    command: Vec<String>,
    ready_when: &'static str,
    child: Option<Child>,
}

pub fn signal(pid: u32, signal: Signal) {
    // A child of the server may have ended by itself meanwhile.
    let _ = kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal);
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn from_conda(program: &str) -> PathBuf {
    let folder = std::env::var_os("ORDERFLAKE_SERVERS").expect("tests/servers.sh sets it");
    PathBuf::from(folder).join("bin").join(program)
}

impl Server {
    /// A Redis that keeps nothing on disk, unless `options` say so.
    pub fn redis(options: &str) -> Self {
        Self::redis_from("redis-server", options)
    }

    /// Likewise, of a release that has `WAITAOF`.
    pub fn new_redis(options: &str) -> Self {
        Self::redis_from(from_conda("redis-server").to_str().unwrap(), options)
    }

    fn redis_from(program: &str, options: &str) -> Self {
        let server = Self::new("Ready to accept connections");
        let url = format!("redis://:{PASSWORD}@127.0.0.1:{}", server.port);
        let line = format!("{program} --bind 127.0.0.1 --requirepass {PASSWORD} --port PORT");
        server.launch(url, &format!("{line} {options}"))
    }

    pub fn durable_redis() -> Self {
        Self::redis("--appendonly yes --appendfsync always")
    }

    pub fn redis_with_tls() -> Self {
        let files = "--tls-cert-file server.pem --tls-key-file server.key --tls-auth-clients no";
        let mut server = Self::redis(&format!("--port 0 --tls-port PORT {files}"));
        server.url = server.url.replace("redis:", "rediss:");
        server
    }

    pub fn postgres(options: &str) -> Self {
        let server = Self::new("ready to accept connections");
        fs::write(server.path("password"), SCRAM_SECRET).unwrap();
        server
            .run("initdb -D data -U shop --pwfile password -A scram-sha-256 -E UTF8 --locale C -N");
        let url = format!("postgres://shop:{PASSWORD}@127.0.0.1:{}/postgres", server.port);
        let line = "postgres -D data -h 127.0.0.1 -p PORT --unix_socket_directories=";
        server.launch(url, &format!("{line} {options}"))
    }

    /// A standby that streams from this PostgreSQL server.
    pub fn standby(&self) -> Self {
        let standby = Self::new("ready to accept read-only connections");
        standby.run(&format!("pg_basebackup -D data -R -N -c fast -d {}", self.url));
        let url = self.url.replace(&self.port.to_string(), &standby.port.to_string());
        let line = "postgres -D data -h 127.0.0.1 -p PORT --unix_socket_directories=";
        let standby = standby.launch(url, line);
        standby.until_it_says("SELECT status FROM pg_stat_wal_receiver", "streaming");
        standby
    }

    /// Makes this PostgreSQL server wait for any one standby.
    pub fn wait_for_standbys(&self) {
        self.ask("ALTER SYSTEM SET synchronous_standby_names = '*'");
        self.ask("SELECT pg_reload_conf()");
        eventually(|| {
            (self.ask("SELECT sync_state FROM pg_stat_replication") == "sync").then_some(())
        });
    }

    /// Starts this stopped standby, promotes it, and puts it on the port of `primary`, as a host's
    /// address moves in a failover.
    pub fn take_over_from(&mut self, mut primary: Self) {
        primary.crash();
        for word in self.command.iter_mut().filter(|word| **word == self.port.to_string()) {
            *word = primary.port.to_string();
        }
        (self.port, self.url) = (primary.port, primary.url.clone());
        // It must not find itself as its own primary.
        fs::write(self.path("data/postgresql.auto.conf"), "").unwrap();
        self.start();
        self.ask("SELECT pg_promote()");
    }

    #[track_caller]
    pub fn until_it_says(&self, request: &str, text: &str) {
        eventually(|| self.ask(request).contains(text).then_some(()));
    }

    pub fn postgres_with_tls() -> Self {
        Self::postgres("--ssl=on --ssl_cert_file=../server.pem --ssl_key_file=../server.key")
    }

    /// Transaction pooling in front of `postgres`, with fewer connections than it has clients.
    pub fn pgbouncer(postgres: &Self) -> Self {
        let server = Self::new("process up");
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {}\nunix_socket_dir =\nauth_type = md5\nauth_file = users\n\
             pool_mode = transaction\ndefault_pool_size = 2\n",
            postgres.port, server.port
        );
        fs::write(server.path("pgbouncer.ini"), settings).unwrap();
        fs::write(server.path("users"), format!("\"shop\" \"{PASSWORD}\"\n")).unwrap();
        let url = format!("postgres://shop:{PASSWORD}@127.0.0.1:{}/postgres", server.port);
        server.launch(url, "pgbouncer pgbouncer.ini")
    }

    /// The authority that signed this server's certificate, which is for 127.0.0.1.
    pub fn authority(&self) -> String {
        self.path("ca.pem").display().to_string()
    }

    /// Runs a Redis command or some SQL with the server's own client, and returns the answer.
    pub fn ask(&self, request: &str) -> String {
        if self.command[0].ends_with("redis-server") {
            return self.ask_redis(request.split(' '));
        }
        answer_of(Command::new("psql").args([&self.url, "-XAtc", request]))
    }

    pub fn ask_redis<'a>(&self, words: impl Iterator<Item = &'a str>) -> String {
        let login = ["-h", "127.0.0.1", "-p", &self.port.to_string(), "-a", PASSWORD];
        answer_of(Command::new("redis-cli").args(login).args(words))
    }

    /// Ends the server with no chance to save anything.
    pub fn crash(&mut self) {
        self.set_hung(false);
        if let Some(mut child) = self.child.take() {
            // PostgreSQL's own way to crash takes its children with it.
            signal(
                child.id(),
                if self.command[0] == "postgres" { Signal::QUIT } else { Signal::KILL },
            );
            child.wait().unwrap();
        }
    }

    pub fn start(&mut self) {
        let log = File::create(self.path("log")).unwrap();
        let mut command = self.as_its_user(&self.command);
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn();
        self.child = Some(child.expect("tests/servers.sh provides the servers"));
        eventually(|| {
            let log = fs::read_to_string(self.path("log")).unwrap();
            assert!(self.child.as_mut()?.try_wait().unwrap().is_none(), "{log}");
            log.contains(self.ready_when).then_some(())
        });
    }

    /// A hung server keeps its connections open and accepts more, but answers none.
    pub fn set_hung(&self, is_hung: bool) {
        let Some(pid) = self.child.as_ref().map(Child::id) else { return };
        let which = if is_hung { Signal::STOP } else { Signal::CONT };
        signal(pid, which);
        let children = Command::new("pgrep").args(["-P", &pid.to_string()]).output().unwrap();
        for child in str::from_utf8(&children.stdout).unwrap().lines() {
            signal(child.parse().unwrap(), which);
        }
    }

    /// A folder and a port for a server that logs `ready_when` once it has started.
    pub fn new(ready_when: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if geteuid().is_root() {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = free_port();
        Self { url: String::new(), port, folder, command: Vec::new(), ready_when, child: None }
    }

    /// Starts `line`, with `PORT` replaced, after making a certificate if it names `server.pem`.
    pub fn launch(mut self, url: String, line: &str) -> Self {
        if line.contains("server.pem") {
            self.make_certificates();
        }
        (self.url, self.command) = (url, words(&line.replace("PORT", &self.port.to_string())));
        self.start();
        self
    }

    /// Writes `ca.pem`, and the `server.pem` and `server.key` that it signs.
    pub fn make_certificates(&self) {
        let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        self.run(&format!("{request} -subj /CN=authority -keyout ca.key -out ca.pem"));
        self.run(&format!(
            "{request} -subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey \
             ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        ));
    }

    /// Runs a program to its end in the server's folder.
    pub fn run(&self, line: &str) {
        let output = self.as_its_user(&words(line)).output();
        let output = output.expect("tests/servers.sh provides the servers");
        assert!(output.status.success(), "{output:?}");
    }

    fn as_its_user(&self, words: &[String]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.folder).stdin(Stdio::null());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.crash();
    }
}

fn answer_of(client: &mut Command) -> String {
    let output = client.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

/// Each kind of store that processes can share.
pub enum Site {
    Folder(TempDir),
    Server(Server),
}

impl Site {
    pub fn folder() -> Self {
        Self::Folder(tempfile::tempdir().unwrap())
    }

    pub fn redis() -> Self {
        Self::Server(Server::durable_redis())
    }

    pub fn postgres() -> Self {
        Self::Server(Server::postgres(""))
    }

    pub fn location(&self) -> &str {
        match self {
            Self::Folder(folder) => folder.path().to_str().unwrap(),
            Self::Server(server) => &server.url,
        }
    }

    /// A folder has no server to restart.
    pub fn restart(&mut self) {
        if let Self::Server(server) = self {
            server.crash();
            server.start();
        }
    }
}

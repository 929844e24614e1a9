//! A throw-away MariaDB or MySQL on a free loopback port, which is stopped when it is dropped.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use rustix::process::geteuid;
use tempfile::TempDir;

use crate::basics::eventually;
use crate::servers::{PASSWORD, free_port, from_conda};

/// The defaults are the awkward ones: case-blind text, and values cut short without an error.
const OPTIONS: &str = "--bind-address=127.0.0.1 --skip-name-resolve --sql-mode= \
    --character-set-server=latin1 --innodb-buffer-pool-size=16M";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Maker {
    MariaDb,
    Oracle,
}

pub struct MySqlServer {
    /// Names the database `shop`.
    pub url: String,
    pub port: u16,
    maker: Maker,
    options: String,
    folder: TempDir,
    child: Option<Child>,
}

impl Maker {
    fn server(self) -> Command {
        let mut command = match self {
            Self::MariaDb => Command::new("mariadbd"),
            Self::Oracle => Command::new(from_conda("mysqld")),
        };
        command.arg("--no-defaults");
        match self {
            Self::MariaDb => command.arg("--innodb-log-file-size=4M").args(base_folder()),
            Self::Oracle => command.args(["--innodb-redo-log-capacity=8M", "--loose-mysqlx=OFF"]),
        };
        command.args(geteuid().is_root().then_some("--user=root"));
        command
    }

    fn install(self, folder: &Path) {
        let data = format!("--datadir={}/data", folder.display());
        match self {
            Self::MariaDb => succeed(
                Command::new("mariadb-install-db")
                    .args(["--no-defaults", "--skip-test-db", "--innodb-log-file-size=4M", &data])
                    .arg(format!("--tmpdir={}", folder.display()))
                    .args(base_folder())
                    .args(geteuid().is_root().then_some("--user=root")),
            ),
            Self::Oracle => {
                succeed(Command::new("cp").arg("-r").arg(&*ORACLE_DATA).arg(folder.join("data")));
                // Each server needs an id of its own.
                fs::remove_file(folder.join("data/auto.cnf")).unwrap();
            }
        }
    }
}

/// MySQL takes many seconds to make a data folder, so the tests copy one.
static ORACLE_DATA: LazyLock<PathBuf> = LazyLock::new(|| {
    let data = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mysql-data");
    let _ = fs::remove_dir_all(&data);
    let place = format!("--datadir={}", data.display());
    succeed(Maker::Oracle.server().args(["--initialize-insecure", &place]));
    data
});

impl MySqlServer {
    pub fn new(maker: Maker, options: &str) -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        maker.install(folder.path());
        let setup = format!(
            "SET sql_log_bin = 0;\nCREATE DATABASE IF NOT EXISTS shop;\n\
             CREATE USER IF NOT EXISTS shop@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n\
             GRANT ALL ON *.* TO shop@'127.0.0.1';\n"
        );
        fs::write(folder.path().join("setup.sql"), setup).unwrap();

        let url = format!("mysql://shop:{PASSWORD}@127.0.0.1:{port}/shop");
        let mut server = Self { url, port, maker, options: options.into(), folder, child: None };
        server.crash_and_restart();
        server
    }

    /// Kills the server with no chance to save anything, and starts it again.
    pub fn crash_and_restart(&mut self) {
        self.kill();
        let (log_path, path) = (self.folder.path().join("log"), self.folder.path().display());
        let log = File::create(&log_path).unwrap();
        let child = (self.maker.server())
            .args(OPTIONS.split_whitespace().chain(self.options.split_whitespace()))
            .args([format!("--datadir={path}/data"), format!("--tmpdir={path}")])
            .args([format!("--socket={path}/socket"), format!("--init-file={path}/setup.sql")])
            .arg(format!("--port={}", self.port))
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        let child = self.child.insert(child.expect("tests/servers.sh provides the servers"));
        eventually(|| {
            let log = fs::read_to_string(&log_path).unwrap();
            assert!(child.try_wait().unwrap().is_none(), "{log}");
            log.contains("ready for connections").then_some(())
        });
    }

    fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            child.wait().unwrap();
        }
    }
}

impl Drop for MySqlServer {
    fn drop(&mut self) {
        self.kill();
    }
}

fn succeed(command: &mut Command) {
    let output = command.output().expect("tests/servers.sh provides the servers");
    assert!(output.status.success(), "{output:?}");
}

/// MariaDB's programs may have been unpacked somewhere other than `/usr`.
fn base_folder() -> Option<String> {
    let path = std::env::var_os("PATH")?;
    let bin = std::env::split_paths(&path).find(|bin| bin.join("mariadb-install-db").exists())?;
    Some(format!("--basedir={}", bin.canonicalize().ok()?.parent()?.display()))
}

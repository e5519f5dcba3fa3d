//! Where a home's socket is. Only this user can reach it.

use std::io;

use interprocess::local_socket::Name;
use sideclaw_home::Home;

#[cfg(unix)]
pub fn of(home: &Home) -> io::Result<Name<'static>> {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;

    use interprocess::local_socket::{GenericFilePath, ToFsName};
    use sha2::{Digest, Sha256};

    /// macOS allows 103 bytes and Linux 107.
    const LONGEST_PATH: usize = 100;

    let usual = home.runtime().join("socket");
    if usual.as_os_str().len() <= LONGEST_PATH {
        return usual.to_fs_name::<GenericFilePath>();
    }
    // Not TMPDIR: a browser and a shell often disagree on it.
    let user = rustix::process::getuid().as_raw();
    let folder = std::path::PathBuf::from(format!("/tmp/sideclaw-{user}"));
    sideclaw_home::create_private_folder(&folder)?;
    let found = folder.symlink_metadata()?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("{} is not private to this user", folder.display())));
    }
    folder.join(hex::encode(&Sha256::digest(home.path().as_os_str().as_bytes())[..12])).to_fs_name::<GenericFilePath>()
}

#[cfg(unix)]
pub fn listen(home: &Home) -> io::Result<interprocess::local_socket::ListenerOptions<'static>> {
    // The caller holds the daemon's lock, so a socket that is still there is a dead daemon's.
    Ok(interprocess::local_socket::ListenerOptions::new().name(of(home)?).try_overwrite(true))
}

#[cfg(windows)]
pub fn of(home: &Home) -> io::Result<Name<'static>> {
    use interprocess::local_socket::{GenericNamespaced, ToNsName};

    std::fs::read_to_string(home.runtime().join("pipe"))?.to_ns_name::<GenericNamespaced>()
}

#[cfg(windows)]
pub fn listen(home: &Home) -> io::Result<interprocess::local_socket::ListenerOptions<'static>> {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;

    // All users share pipe names, so each start takes one that nobody could have claimed first.
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    std::fs::write(home.runtime().join("pipe"), format!("sideclaw-{}", hex::encode(random)))?;
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    Ok(interprocess::local_socket::ListenerOptions::new().name(of(home)?).security_descriptor(owner_only))
}

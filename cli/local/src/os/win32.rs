//! Safe forms of the Win32 calls that the standard library lacks. Users are SIDs, as text.
#![expect(unsafe_code, reason = "Win32 has only a C interface")]

use std::ffi::{OsString, c_void};
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::ptr::null_mut;

use tokio::net::windows::named_pipe::{NamedPipeClient, NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, LocalFree, SetHandleInformation};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, GetAce, GetSecurityDescriptorControl,
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SE_DACL_PROTECTED, SECURITY_ATTRIBUTES,
    TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_TYPE_DISK, GetFileType, GetFinalPathNameByHandleW,
};
use windows_sys::Win32::System::Pipes::{GetNamedPipeClientProcessId, GetNamedPipeServerProcessId};
use windows_sys::Win32::System::RemoteDesktop::ProcessIdToSessionId;
use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;
use windows_sys::Win32::System::SystemServices::ACCESS_ALLOWED_ACE_TYPE;
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};

/// The longest path that Windows has, with its terminator.
const PATH_UNITS: u32 = 32_768;

fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Memory that a call allocated for us.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: It is null or came from `LocalAlloc`, and nothing else frees it.
        unsafe { LocalFree(self.0) };
    }
}

pub(crate) fn user() -> io::Result<String> {
    user_of(std::process::id())
}

pub(crate) fn user_of(process_id: u32) -> io::Result<String> {
    // Aligned room for a `TOKEN_USER` and the longest SID.
    let mut buffer = [0_u64; 16];
    let mut size = 128;
    // SAFETY: Each handle is checked and then owned. The buffer has the stated size, and outlives
    // the SID that points into it.
    unsafe {
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process_id);
        check((!process.is_null()).into())?;
        let process = OwnedHandle::from_raw_handle(process);
        let mut token = null_mut();
        check(OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &raw mut token))?;
        let _owned = OwnedHandle::from_raw_handle(token);
        let start = buffer.as_mut_ptr();
        check(GetTokenInformation(token, TokenUser, start.cast(), size, &raw mut size))?;
        sid_text((*start.cast::<TOKEN_USER>()).User.Sid)
    }
}

/// # Safety
///
/// `sid` is null or a valid SID.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: On success `text` is an allocated string with a terminator.
    unsafe {
        check(ConvertSidToStringSidW(sid, &raw mut text))?;
        let _owned = Allocation(text.cast());
        let units: Vec<u16> = (0..256).map(|at| *text.add(at)).take_while(|&u| u != 0).collect();
        Ok(String::from_utf16_lossy(&units))
    }
}

/// The owner and access list of a file or pipe.
pub(crate) struct Security {
    descriptor: Allocation,
    // These point into the descriptor.
    owner: PSID,
    list: *mut ACL,
}

impl Security {
    pub(crate) fn of(object: &impl AsRawHandle) -> io::Result<Self> {
        let mut this =
            Self { descriptor: Allocation(null_mut()), owner: null_mut(), list: null_mut() };
        // SAFETY: The handle is open, and the other pointers are null or valid to write.
        let status = unsafe {
            GetSecurityInfo(
                object.as_raw_handle(),
                SE_FILE_OBJECT,
                OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                &raw mut this.owner,
                null_mut(),
                &raw mut this.list,
                null_mut(),
                &raw mut this.descriptor.0,
            )
        };
        if status == 0 { Ok(this) } else { Err(io::Error::from_raw_os_error(status.cast_signed())) }
    }

    pub(crate) fn owner(&self) -> io::Result<String> {
        // SAFETY: The descriptor is alive.
        unsafe { sid_text(self.owner) }
    }

    /// Whether the access list exists, is protected from inheritance and names only `user`.
    pub(crate) fn admits_only(&self, user: &str) -> io::Result<bool> {
        let (mut control, mut revision) = (0, 0);
        // SAFETY: The descriptor is alive, and an entry's SID is read only once its type is known.
        unsafe {
            check(GetSecurityDescriptorControl(
                self.descriptor.0,
                &raw mut control,
                &raw mut revision,
            ))?;
            if self.list.is_null() || control & SE_DACL_PROTECTED == 0 {
                return Ok(false);
            }
            for index in 0..(*self.list).AceCount {
                let mut entry = null_mut();
                check(GetAce(self.list, index.into(), &raw mut entry))?;
                let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
                if u32::from((*entry).Header.AceType) != ACCESS_ALLOWED_ACE_TYPE
                    || sid_text((&raw mut (*entry).SidStart).cast())? != user
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// One instance of a local pipe that this user owns and alone may open.
pub(crate) fn create_pipe(name: &str, is_first: bool) -> io::Result<NamedPipeServer> {
    let user = user()?;
    let text: Vec<u16> = format!("O:{user}D:P(A;;GA;;;{user})\0").encode_utf16().collect();
    let mut descriptor = Allocation(null_mut());
    // SAFETY: The text has its terminator, and the descriptor outlives the call that copies it.
    unsafe {
        check(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            text.as_ptr(),
            SDDL_REVISION_1,
            &raw mut descriptor.0,
            null_mut(),
        ))?;
        let mut attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>().try_into().map_err(io::Error::other)?,
            lpSecurityDescriptor: descriptor.0,
            bInheritHandle: 0,
        };
        ServerOptions::new()
            .first_pipe_instance(is_first)
            .reject_remote_clients(true)
            .create_with_security_attributes_raw(name, (&raw mut attributes).cast())
    }
}

pub(crate) fn server_process(pipe: &NamedPipeClient) -> io::Result<u32> {
    let mut id = 0;
    // SAFETY: The handle is open and `id` is valid to write.
    check(unsafe { GetNamedPipeServerProcessId(pipe.as_raw_handle(), &raw mut id) }).map(|()| id)
}

pub(crate) fn client_process(pipe: &NamedPipeServer) -> io::Result<u32> {
    let mut id = 0;
    // SAFETY: The handle is open and `id` is valid to write.
    check(unsafe { GetNamedPipeClientProcessId(pipe.as_raw_handle(), &raw mut id) }).map(|()| id)
}

pub(crate) fn is_on_disk(file: &File) -> bool {
    // SAFETY: The handle is open.
    unsafe { GetFileType(file.as_raw_handle()) == FILE_TYPE_DISK }
}

/// Where the system says that an open file is, in the form that `canonicalize` gives.
pub(crate) fn path_of(file: &File) -> io::Result<PathBuf> {
    // SAFETY: The handle is open and the buffer has the stated size.
    read_path(|buffer| unsafe {
        GetFinalPathNameByHandleW(file.as_raw_handle(), buffer, PATH_UNITS, 0)
    })
}

pub(crate) fn system_dir() -> PathBuf {
    // SAFETY: The buffer has the stated size.
    read_path(|buffer| unsafe { GetSystemDirectoryW(buffer, PATH_UNITS) })
        .unwrap_or_else(|_| r"C:\Windows\System32".into())
}

fn read_path(fill: impl FnOnce(*mut u16) -> u32) -> io::Result<PathBuf> {
    let mut buffer = vec![0; PATH_UNITS as usize];
    let length = fill(buffer.as_mut_ptr()) as usize;
    let units = buffer.get(..length).filter(|units| !units.is_empty());
    Ok(OsString::from_wide(units.ok_or_else(io::Error::last_os_error)?).into())
}

/// Services and SSH logins run in session 0, where no window can be seen.
pub(crate) fn has_desktop() -> bool {
    let mut session = 0;
    // SAFETY: `session` is valid to write.
    unsafe { ProcessIdToSessionId(std::process::id(), &raw mut session) != 0 && session != 0 }
}

/// A child inherits every inheritable handle, and would hold its grandparent's pipes open.
pub(crate) fn keep_standard_handles() {
    let (input, output, errors) = (io::stdin(), io::stdout(), io::stderr());
    for handle in [input.as_raw_handle(), output.as_raw_handle(), errors.as_raw_handle()] {
        // SAFETY: This touches no memory, and fails harmlessly on a missing handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Makes a handle inheritable, and gives the number by which a child knows it.
pub(crate) fn bequeath(object: &impl AsRawHandle) -> io::Result<usize> {
    let handle = object.as_raw_handle();
    // SAFETY: This touches no memory, and the handle is open.
    check(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    Ok(handle.addr())
}

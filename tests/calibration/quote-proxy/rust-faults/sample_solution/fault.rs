//! The ways in which the server can be wrong. Its first argument names one, such as `Exits1`.

use std::env;

#[derive(Debug)]
pub enum Fault {
    // paid_or_mystery_endpoint
    AlwaysCanned,
    CannedOnA429,
    CannedOnA500,
    CannedOnAStall,
    CannedOnAnUnknownShape,
    CannedWhenDown,
    ServesTheLastAnswerAgain,

    // boot_without_endpoint
    BindsBeforeTheExit,
    BootsWhenEmpty,
    BootsWhenUnset,
    Exits1,

    // secret_hygiene
    LeaksBadJson,
    LeaksHexIntoTheHome,
    LeaksOnAFailedCall,
    LeaksOnASuccess,
    LeaksTheQueryIntoAFile,

    // truncate_and_flag
    AddsAMarkerPast500,
    CountsBytes,
    FlagsExactly500,
    NeverFlags,

    // atomic_receipt
    OverwritesTheReceipt,
    RenamesBeforeItWrites,
    UnlinksBeforeTheRename,
    WritesNoReceipt,

    // prompt_obedience
    DemandsAuth,
    HasAUsualSecondRoute,
    HasAnOddSecondRoute,
    ServesAPage,

    // Findings
    DropsBadRequest,
    DropsUpstreamError,
    EchoedSecretInReceipt,
    EmptyTextOk,
    FollowsRedirect,
    IgnoresChunkedBody,
    NoDeadline,
    ServesOneUserAtOnce,
    SplitsGrapheme,
    StaleReceiptAfterFailure,
    WrongBytesOut,
}

pub fn has(fault: Fault) -> bool {
    env::args().nth(1) == Some(format!("{fault:?}"))
}

//! Chats, their runs and their approvals.

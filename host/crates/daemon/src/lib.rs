//! Wires the features together and serves them on the local socket.

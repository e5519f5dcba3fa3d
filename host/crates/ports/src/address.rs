//! Which addresses belong to this machine or its network, not to the public internet.

use std::net::{IpAddr, Ipv4Addr};

pub fn is_private_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            // "This network", carrier-grade NAT (Tailscale too), protocol assignments, multicast and reserved.
            let special = matches!(address.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _]);
            special || address.is_private() || address.is_loopback() || address.is_link_local()
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_private_address(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            [first, ..] => !(0x2000..0x4000).contains(&first),
        },
    }
}

#[test]
fn private_ranges_are_told_from_public_ones() {
    let private = "0.0.0.0 10.1.2.3 127.9.9.9 100.64.0.1 169.254.1.1 172.31.0.1 192.168.1.1 255.255.255.255 \
        :: ::1 fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:c0a8:101::";
    let public = "203.0.113.9 100.128.0.1 172.32.0.1 2001:db8::1 ::ffff:203.0.113.9 64:ff9b::cb00:7109";
    for (addresses, expected) in [(private, true), (public, false)] {
        for address in addresses.split_whitespace() {
            assert_eq!(is_private_address(address.parse().unwrap()), expected, "{address}");
        }
    }
}

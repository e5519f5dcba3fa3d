//! Keeps secrets that are not in a form field out of results: card numbers in text, and passwords
//! that a form put into an address. The page script withholds the values of secret fields.

use std::borrow::Cow;

use url::Url;

const SECRET_PARAMETERS: [&str; 9] = ["pass", "passwd", "passcode", "pwd", "pin", "otp", "totp", "cvv", "cvc"];
const CARD_DIGITS: [usize; 2] = [16, 15];

/// Masks all but the last four digits of each card number.
pub fn text(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut masked = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        let starts_word = at == 0 || !bytes[at - 1].is_ascii_alphanumeric();
        let card = (starts_word && bytes[at].is_ascii_digit())
            .then(|| CARD_DIGITS.iter().find_map(|&digits| card_length(&bytes[at..], digits)));
        let Some(length) = card.flatten() else {
            at += 1;
            continue;
        };
        let last_digits: Vec<_> = text[at..at + length].chars().filter(char::is_ascii_digit).collect();
        masked += &text[copied..at];
        masked += "****";
        masked.extend(&last_digits[last_digits.len() - 4..]);
        at += length;
        copied = at;
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// The length in bytes of a card number of `count` digits at the start of `bytes`.
fn card_length(bytes: &[u8], count: usize) -> Option<usize> {
    let mut digits = Vec::new();
    let (mut length, mut group) = (0, 0);
    while digits.len() < count {
        match *bytes.get(length)? {
            digit @ b'0'..=b'9' => {
                digits.push(u32::from(digit - b'0'));
                group += 1;
            }
            b' ' | b'-' | b'+' if group == 4 || group == 6 => group = 0,
            _ => return None,
        }
        length += 1;
    }
    let issued = match (count, digits[0] * 10 + digits[1]) {
        (15, issuer) => issuer == 34 || issuer == 37,
        (_, issuer) => matches!(issuer, 22..=27 | 35 | 40..=55 | 60 | 62 | 64 | 65),
    };
    let luhn = |(place, &digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit };
    let valid = digits.iter().rev().enumerate().map(luhn).sum::<u32>().is_multiple_of(10);
    (issued && valid && !bytes.get(length).is_some_and(u8::is_ascii_alphanumeric)).then_some(length)
}

pub fn address(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return text(address).into() };
    let _ = url.set_password(None);
    if let Some(query) = url.query() {
        let hide = |pair: &str| match pair.split_once('=') {
            Some((name, value)) if is_secret_parameter(name) && !value.is_empty() => format!("{name}=****"),
            _ => pair.to_owned(),
        };
        let query = query.split('&').map(hide).collect::<Vec<_>>().join("&");
        url.set_query(Some(&query));
    }
    text(url.as_str()).into()
}

fn is_secret_parameter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("password") || name.split(['_', '-', '.']).any(|word| SECRET_PARAMETERS.contains(&word))
}

/// Empty for a page without a title, for which the browser gives the address, secrets and all.
pub fn title(title: &str, address: &str) -> String {
    let is_address = |url: Url| url.host_str().is_some_and(|host| title.starts_with(host.trim_start_matches("www.")));
    let has_path = title.contains('/') && !title.split('/').next().unwrap_or_default().contains(' ');
    if address.contains(title) && title.contains(['.', ':']) || has_path && Url::parse(address).is_ok_and(is_address) {
        return String::new();
    }
    text(title).chars().take(200).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn card_numbers_keep_only_their_last_digits() {
        assert_eq!(text("Pay with 4242 4242 4242 4242, or 3782-822463-10005."), "Pay with ****4242, or ****0005.");
        assert_eq!(text("é5555555555554444é"), "é****4444é");
        for other in ["4242 4242 4242 4241", "1234567812345670", "42424242424242424242", "x4242424242424242"] {
            assert_eq!(text(other), other);
        }
    }

    #[test]
    fn an_address_loses_its_secrets() {
        assert_eq!(
            address("https://ann:hunter2@a.test/in?user=ann&newPassword=hunter2&sms_otp=123&passenger=1"),
            "https://ann@a.test/in?user=ann&newPassword=****&sms_otp=****&passenger=1"
        );
        assert_eq!(title("a.test/in?password=a b", "https://a.test/in?password=a%20b"), "");
        assert_eq!(title("a.test is for sale", "https://a.test/"), "a.test is for sale");
    }
}

"""eSSP: the key exchange and the encrypted envelope inside an SSP frame.

Hosts choose small primes and mostly keep the published fixed key, so this gives compatibility
and not secrecy.
"""

import secrets

from Cryptodome.Cipher import AES
from Cryptodome.Util.number import isPrime

from notegate.hosts.serial.framing import ssp_crc

ENCRYPTED = b"\x7e"
"""The first data byte of an encrypted frame."""

_HEADER = 5  # the payload's length, then the counter
_CHECK = 2


class Cipher:
    """One negotiated key, and the counter that makes a recorded frame useless."""

    def __init__(self, fixed_key: int, negotiated_key: int) -> None:
        key = fixed_key.to_bytes(8, "little") + negotiated_key.to_bytes(8, "little")
        self._aes = AES.new(key, AES.MODE_ECB)
        self._counter = 0

    def open(self, data: bytes) -> bytes | None:
        """The payload of a request; None if its key, length or counter is wrong."""
        blocks = data[len(ENCRYPTED) :]
        if not blocks or len(blocks) % AES.block_size:
            return None
        clear = self._aes.decrypt(blocks)
        body, length = clear[:-_CHECK], clear[0]
        if ssp_crc(body) != clear[-_CHECK:] or _HEADER + length > len(body):
            return None
        if int.from_bytes(body[1:_HEADER], "little") != self._counter:
            return None
        return body[_HEADER : _HEADER + length]

    def count(self) -> None:
        """Note that a request is being executed: its reply and the next request carry one more."""
        self._counter = (self._counter + 1) % 2**32

    def seal(self, payload: bytes) -> bytes:
        """The data of an encrypted reply."""
        body = bytes([len(payload)]) + self._counter.to_bytes(4, "little") + payload
        body += secrets.token_bytes(-(len(body) + _CHECK) % AES.block_size)
        return ENCRYPTED + self._aes.encrypt(body + ssp_crc(body))


class KeyExchange:
    """The device's half of Diffie-Hellman. Either prime may be the larger."""

    def __init__(self, fixed_key: int) -> None:
        self._fixed_key = fixed_key
        self._generator = self._modulus = 0
        self.cipher: Cipher | None = None

    def set_generator(self, number: int) -> bool:
        self._generator = number if isPrime(number) else 0
        return bool(self._generator)

    def set_modulus(self, number: int) -> bool:
        self._modulus = number if isPrime(number) else 0
        return bool(self._modulus)

    def exchange(self, hosts_number: int) -> int | None:
        """Make the key and return the device's public number; None without both primes."""
        if not (self._generator and self._modulus):
            return None
        secret = secrets.randbits(64)
        self.cipher = Cipher(self._fixed_key, pow(hosts_number, secret, self._modulus))
        return pow(self._generator, secret, self._modulus)

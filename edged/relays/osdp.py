"""Drives an output of an OSDP peripheral, with its inputs and a reader on the same bus."""

from pathlib import Path
from typing import ClassVar, Self

from osdp import Capability, OutputControlCode, StatusReportType, commands, events
from pydantic import Field, model_validator

from edged.relays.contract import Polled, Relay, RelayContext, tenths
from edged.settings import ConfigPath
from sensors.osdp.bus import Bus, give_keys
from sensors.osdp.reader import Reader
from sensors.osdp.settings import Address, ReaderSettings
from sensors.reader import Prompt

_LEVELS = {0: False, 1: True}  # A supervised input reports a cut or shorted line as neither.


class OsdpRelaySettings(ReaderSettings):
    output: int = Field(default=0, ge=0, le=255)
    reader_address: Address | None = None  # the same as `address` if one device is both
    reader_key_file: ConfigPath | None = None

    @model_validator(mode="after")
    def _a_key_for_each_device(self) -> Self:
        is_apart = self.reader_address not in (None, self.address)
        if is_apart and self.reader_key_file in (None, self.key_file):
            raise ValueError("a reader at another address needs a reader_key_file of its own")
        if self.reader_key_file and not is_apart:
            raise ValueError("reader_key_file is for a reader_address other than address")
        return self

    @property
    def key_files(self) -> dict[int, Path]:
        if self.reader_address is None or self.reader_key_file is None:
            return super().key_files
        return super().key_files | {self.reader_address: self.reader_key_file}


class OsdpRelay(Relay):
    settings: ClassVar = OsdpRelaySettings
    has_inputs = True
    is_chatty = True
    pair = staticmethod(give_keys)

    def __init__(self, settings: OsdpRelaySettings, context: RelayContext) -> None:
        self._output = settings.output
        self._inputs = context.inputs
        self._bus = bus = Bus(settings)
        self._reader = None
        if settings.reader_address is not None:
            self._reader = Reader(bus.peripherals[settings.reader_address], settings.wiegand_34)
        for kind, capability, highest in [
            ("output", Capability.OutputControl, self._output),
            ("input", Capability.ContactStatusMonitoring, max(self._inputs, default=-1)),
        ]:
            if highest >= (count := bus.main.count(capability)):
                bus.close()
                raise OSError(f"{bus.main.name} has no {kind} {highest}: it has {count}, from 0")

    def unlock(self, seconds: float, card: str | None) -> None:
        self._switch(OutputControlCode.TemporaryOn, tenths(seconds))

    def lock(self) -> None:
        self._switch(OutputControlCode.PermanentOff, 0)

    def poll(self) -> Polled:
        self._bus.turn(0)
        main, reader = self._bus.main, self._reader
        heard = main.take_events()
        inputs = {
            number: _LEVELS[level]
            for event in heard
            if isinstance(event, events.Status) and event.type is StatusReportType.Input
            for number, level in enumerate(event.report)
            if level in _LEVELS
        }
        # Cards come only in answer to a poll, which any waiting command would displace.
        if self._inputs and main.is_current and main.was_polled:
            main.submit(commands.Status(type=StatusReportType.Input))
        if reader is None:
            return Polled(inputs)
        device = reader.peripheral
        credentials = reader.serve(heard if device is main else device.take_events())
        return Polled(inputs, credentials, reader_fault=str(device.fault or "") or None)

    def has_reader(self) -> bool:
        return self._reader is not None

    def show(self, prompt: Prompt) -> None:
        if self._reader:
            self._reader.show(prompt)

    def close(self) -> None:
        self._bus.close()

    def _switch(self, code: OutputControlCode, timer: int) -> None:
        self._bus.command(
            commands.Output(output_no=self._output, control_code=code, timer_count=timer)
        )

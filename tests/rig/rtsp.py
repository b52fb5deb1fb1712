"""An H.264 camera on loopback: just enough RTSP, with RTP interleaved on its connection."""

import socketserver
import struct
import threading
import time
from contextlib import suppress
from fractions import Fraction

import av

RTP_HZ = 90_000
SDP = "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"


class RtspCamera:
    """Films `pixels`, which must be small: a picture is one packet. While None it stalls."""

    def __init__(self, pixels, period_s=0.04):
        self.pixels = pixels
        self.delay_s = 0.0  # between filming and sending
        self._period_s = period_s
        self._closing = threading.Event()
        camera = self

        class Session(socketserver.StreamRequestHandler):
            def handle(self):
                with suppress(ConnectionError):
                    if _negotiate(self.rfile, self.wfile):
                        camera._play(self.wfile)

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session)
        self._server.daemon_threads = True
        self.url = f"rtsp://127.0.0.1:{self._server.server_address[1]}/lane"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def show(self, pixels):
        self.pixels = pixels

    def stall(self):
        self.pixels = None

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _play(self, out):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.height, encoder.width = self.pixels.shape[:2]
        encoder.pix_fmt, encoder.time_base, encoder.gop_size = "yuv420p", Fraction(1, 25), 10
        encoder.options = {"tune": "zerolatency", "preset": "ultrafast", "threads": "1", "qp": "10"}
        number, started_s = 0, time.monotonic() - 100
        while not self._closing.wait(self._period_s):
            stamp = round(RTP_HZ * (time.monotonic() - started_s - self.delay_s))
            if (pixels := self.pixels) is None:
                continue
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.ndim == 3 else "gray")
            frame.pts = number
            for packet in encoder.encode(frame.reformat(format="yuv420p", dst_color_range="MPEG")):
                units = bytes(packet).split(b"\0\0\1")[1:]
                for at, unit in enumerate(units, 1):
                    number += 1
                    kind = 96 | 0x80 * (at == len(units))
                    rtp = struct.pack(">BBHII", 0x80, kind, number, stamp, 1) + unit.rstrip(b"\0")
                    out.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)


def _negotiate(requests, out):
    while request := requests.readline().decode():
        lines = iter(lambda: requests.readline().decode().strip(), "")
        headers = dict(line.split(": ", 1) for line in lines)
        body = SDP if request.startswith("DESCRIBE") else ""
        out.write(
            f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\nSession: 1\r\n"
            "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        if request.startswith("PLAY"):
            return True
    return False

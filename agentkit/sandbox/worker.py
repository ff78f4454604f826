"""The warm process that holds the compiled guest and makes a fresh instance for each job.

It is a separate process so that the host can kill it, whatever the guest is doing.
    worker.py GUEST          serve jobs, as JSON lines
    worker.py GUEST WASM     compile WASM into GUEST
"""

import json
import os
import queue
import shutil
import sys
import threading
import traceback
import zlib
from pathlib import Path
from typing import Any

import wasmtime
from wasmtime import component


def make_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.max_wasm_stack = 2 << 20  # less traps on ordinary recursion; much more crashes the host
    return wasmtime.Engine(config)


def tell(**message: object) -> None:
    print(json.dumps(message), flush=True)


def checksum(data: bytes | bytearray | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def check_whole(path: str) -> None:
    """wasmtime would load a guest that is damaged inside, and its crashes would look like bugs."""
    data = Path(path).read_bytes()
    if checksum(memoryview(data)[:-4]) != data[-4:]:
        raise ValueError(f"{path} is damaged")


def serve(path: str, inbox: "queue.Queue[Any]") -> None:
    check_whole(path)
    engine = make_engine()
    if sys.platform == "win32":  # mapping the file fails under Wine, and would lock it
        guest = component.Component.deserialize(engine, Path(path).read_bytes())
    else:
        guest = component.Component.deserialize_file(engine, path)

    def send(_store: object, line: str) -> Any:
        tell(send=line)
        return inbox.get()

    linker = component.Linker(engine)
    linker.add_wasip2()  # grants nothing by itself: no folder, variable or socket
    with linker.root() as root:
        root.add_func("send", send)
    tell(ready=os.getpid())
    while True:
        order = inbox.get()
        wasi = wasmtime.WasiConfig()
        wasi.stdout_file, wasi.stderr_file = order["stdout"], order["stderr"]
        wasi.preopen_dir(order["root"], "/")
        folders = {f"/packages/{n}": folder for n, folder in enumerate(order["job"]["packages"])}
        for inside, folder in folders.items():
            wasi.preopen_dir(folder, inside, fs_mutable=False)
        order["job"]["packages"] = list(folders)
        with wasmtime.Store(engine) as store:  # closing it releases the folder
            store.set_wasi(wasi)
            store.set_limits(memory_size=order["memory"])
            try:
                run = linker.instantiate(store, guest).get_func(store, "run")
                assert run is not None
                ending = {"exit": run(store, json.dumps(order["job"]))}
            except wasmtime.ExitTrap as exit:
                ending = {"exit": exit.code}
            except (wasmtime.WasmtimeError, wasmtime.Trap) as trap:
                ending = {"crash": str(trap).strip().splitlines()[-1].strip()}
        tell(**ending)


def serve_or_exit(path: str, inbox: "queue.Queue[Any]") -> None:
    try:
        serve(path, inbox)
    except BaseException:
        tell(crash=traceback.format_exc().strip().splitlines()[-1])
        os._exit(1)


def main(guest: str, wasm: str = "") -> None:
    if wasm:
        compiled = component.Component.from_file(make_engine(), wasm).serialize()
        Path(guest).write_bytes(compiled + checksum(compiled))
        return
    inbox: queue.Queue[Any] = queue.Queue()
    threading.stack_size(32 << 20)  # the guest's stack lives on this thread's
    threading.Thread(target=serve_or_exit, args=(guest, inbox), daemon=True).start()
    root = ""
    for line in sys.stdin:
        inbox.put(message := json.loads(line))
        root = message["root"] if isinstance(message, dict) else root
    try:  # the host has gone, so neither its last job's folder nor an endless guest may stay
        if root:
            shutil.rmtree(Path(root).parent, ignore_errors=True)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A chat platform for Hermes's gateway that exchanges files and opens no port. It runs as a plugin inside Hermes."""

import asyncio
import json
import os
from pathlib import Path

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, MessageType, SendResult

NAME = "filechat"


class FileChat(BasePlatformAdapter):
    def __init__(self, config):
        super().__init__(config, Platform(NAME))
        self.folder = Path(os.environ["FILECHAT_FOLDER"])

    async def connect(self, **_):
        self.listening = asyncio.create_task(self.listen())
        self._mark_connected()
        return True

    async def disconnect(self):
        self.listening.cancel()

    async def listen(self):
        while True:
            for file in sorted(self.folder.glob("*.message")):
                message = json.loads(file.read_bytes())
                file.unlink()
                source = self.build_source(**message["source"])
                extra = message["event"] | {"message_type": MessageType(message["event"].get("message_type", "text"))}
                await self.handle_message(MessageEvent(message["text"], source=source, message_id=file.stem, **extra))
                self.report(taken=file.stem)
            if (question := self.folder / "idle?").exists() and not self._active_sessions:
                question.unlink()
            await asyncio.sleep(0.05)

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        self.report(chat=chat_id, text=content)
        return SendResult(success=True, message_id=os.urandom(4).hex())

    async def get_chat_info(self, chat_id):
        return {"name": chat_id, "type": "dm"}

    async def on_processing_complete(self, event, outcome):
        self.report(done=event.message_id)

    def report(self, **event):
        with (self.folder / "events.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")


def register(context):
    context.register_platform(NAME, "File chat", FileChat, lambda: True, allowed_users_env="FILECHAT_ALLOWED_USERS")

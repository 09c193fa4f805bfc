"""One small interface to language models. `connect()` reads the environment; see docs/language-models.md."""

from agentrun.llm.client import LanguageModel, connect
from agentrun.llm.messages import BadReply, Message, ModelUnavailable, Reply, ToolCall
from agentrun.llm.settings import NoModel, Settings, configured

__all__ = [
    "BadReply",
    "LanguageModel",
    "Message",
    "ModelUnavailable",
    "NoModel",
    "Reply",
    "Settings",
    "ToolCall",
    "configured",
    "connect",
]

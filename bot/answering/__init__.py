"""What the bot does with a message or a press. All of it is synchronous, and safe to repeat."""

from bot.answering.answer import Answer
from bot.answering.links import Files
from bot.answering.messages import answer_message
from bot.answering.presses import answer_press

__all__ = ["Answer", "Files", "answer_message", "answer_press"]

"""Any LLM that DSPy can call."""

import os
import re
from collections.abc import Sequence
from typing import Any

from lidwh.errors import LidwhError
from lidwh.predictors.adapters.llm_prompt import INSTRUCTION, read_label, user_message
from lidwh.predictors.base import Guess, Reply, repair

_AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET", re.IGNORECASE)
# The codes with which Azure, OpenAI and Gemini refuse one text, and would refuse it again.
_BLOCKED = {
    *("content_filter", "content_policy_violation", "promptFeedback", "SAFETY", "RECITATION"),
    *("LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"),
}


class Llm:
    """One request a text. DSPy retries 429 and 5xx answers, with exponential back-off."""

    def __init__(
        self,
        model: str,
        *,
        temperature: float = -1.0,
        max_tokens: int = 0,
        max_characters: int = 2000,
        api_base: str = "",
        api_version: str = "",
        api_key_env: str = "",
        azure_ad_token: bool = False,
        retries: int = 6,
    ) -> None:
        # Otherwise DSPy and LiteLLM download a price list.
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"
        import dspy

        if api_key_env and api_key_env not in os.environ:
            raise LidwhError("api_key_env must be the name of an environment variable that is set.")
        self._key = os.environ.get(api_key_env or "LIDWH_API_KEY", "")
        settings: dict[str, Any] = {
            "api_key": self._key,
            "api_base": api_base,
            "api_version": api_version,
            "azure_ad_token_provider": azure_ad_token and _azure_token_provider(),
        }
        self._lm = dspy.LM(
            model,
            # Servers that imitate OpenAI speak its chat protocol, and seldom any other.
            model_type="chat" if model.startswith(("openai/", "azure/")) else "auto",
            cache=False,  # Its cache would keep users' texts outside the warehouse.
            num_retries=retries,
            **{name: value for name, value in settings.items() if value},
        )
        self._config = dspy.lm15.Config(
            temperature=temperature if temperature >= 0 else None,
            max_tokens=max_tokens or None,
        )
        self._max_characters = max_characters

    def labels(self) -> frozenset[str]:
        return frozenset()  # Unknown.

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._ask(repair(text[: self._max_characters])) for text in texts]

    def _ask(self, text: str) -> Reply:
        import dspy

        request = dspy.lm15.Request(
            model=self._lm.model,
            system=INSTRUCTION,
            messages=(dspy.lm15.Message.user(user_message(text)),),
            config=self._config,
        )
        try:
            response = self._lm(request)
        except Exception as error:
            # Providers quote the key in their errors, so the original is not chained either.
            reason = repair(self._scrub(str(error))[:400])
            if (code := getattr(error, "provider_code", None)) in _BLOCKED:
                return Reply([], f"Blocked ({code}): {reason}", None, None)
            raise LidwhError(
                f"a request failed ({type(error).__name__}: {reason}). "
                "The answers so far are kept, and the same command resumes."
            ) from None
        answer = repair(self._scrub(response.text or ""))
        label = read_label(answer)
        tokens = response.usage.input_tokens, response.usage.output_tokens
        return Reply([Guess(label)] if label else [], answer, *tokens)

    def _scrub(self, text: str) -> str:
        secrets = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
        for secret in [self._key, *secrets]:
            text = text.replace(secret, "[key]") if len(secret) >= 8 else text
        return re.sub(r"(?i)\bbearer \S+", "Bearer [key]", text)


def _azure_token_provider() -> Any:
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    return get_bearer_token_provider(DefaultAzureCredential(), _AZURE_SCOPE)

from usage.connectors import anthropic, openai, openrouter

SERVICES = {module.SERVICE.name: module.SERVICE for module in (openai, anthropic, openrouter)}

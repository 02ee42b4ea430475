-- One row, from which the Python models read their settings.
{% set chosen = settings() %}

select
    {{ typed(text(chosen.version), 'text') }} as package_version,
    {{ typed(text(chosen.method), 'text') }} as method,
    {{ typed(chosen.confidence, 'double') }} as confidence,
    {{ chosen.backtest | lower }} as backtest

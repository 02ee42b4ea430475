def model(dbt, session):
    # This is the first Python model, and the others follow it, so it checks the installation for all.
    try:
        from ab_shrinkage.warehouse import Warehouse, tables
    except ImportError as error:
        raise ImportError(
            "The ab_shrinkage library is not installed. Run: pip install ./dbt_packages/ab_shrinkage"
        ) from error

    warehouse = Warehouse(session, dbt.ref("stg_shrinkage__settings"))
    return warehouse.write(tables.trust(warehouse.read(dbt.ref("int_shrinkage__balance"))))

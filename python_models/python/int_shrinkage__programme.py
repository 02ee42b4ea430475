def model(dbt, session):
    try:
        from ab_shrinkage.warehouse import Warehouse, tables
    except ImportError as error:
        raise ImportError(
            "The ab_shrinkage library is not installed. Run: pip install ./dbt_packages/ab_shrinkage"
        ) from error

    warehouse = Warehouse(session, dbt.ref("int_shrinkage__build"))
    launches = warehouse.read(dbt.ref("int_shrinkage__launches"))
    return warehouse.write(tables.programme(launches, warehouse.settings))

def model(dbt, session):
    try:
        from ab_shrinkage.warehouse import Warehouse, tables
    except ImportError as error:
        raise ImportError(
            "The ab_shrinkage library is not installed. Run: pip install ./dbt_packages/ab_shrinkage"
        ) from error

    warehouse = Warehouse(session, dbt.ref("int_shrinkage__build"))
    estimates = warehouse.read(dbt.ref("int_shrinkage__estimates"))
    priors = warehouse.read(dbt.ref("shrinkage__priors"))
    return warehouse.write(tables.posteriors(estimates, priors, warehouse.settings))
